import type { JSX } from "hono/jsx/jsx-runtime";
import { findImage } from "../../records/images.js";
import { MEBIBYTE } from "../../support/limits.js";
import type { ShownImage } from "../document.js";

/** A page with more bytes of images would be too large to mail. */
const BYTES_IN_A_PAGE = 20 * MEBIBYTE;

/** The images of one page. Each is held once, and the page's script fills in the other places that show it. */
export class Pictures {
  /** By digest, why the page lacks an image; null if it holds it. */
  readonly #lacking = new Map<string, string | null>();
  #bytes = 0;

  show(image: ShownImage): JSX.Element {
    const source = this.#lacking.has(image.sha256) ? undefined : this.#embed(image);
    const why = this.#lacking.get(image.sha256);
    if (why) return <p class="quiet">{`Image ${image.path} is not shown: ${why}.`}</p>;
    return <img src={source} data-digest={image.sha256} alt={`Sent to the model: ${image.path}`} />;
  }

  #embed({ places, ...image }: ShownImage): string | undefined {
    const bytes = findImage(image, places);
    if (!bytes || this.#bytes + bytes.length > BYTES_IN_A_PAGE) {
      const full = `a page holds at most ${BYTES_IN_A_PAGE / MEBIBYTE} MB of images`;
      this.#lacking.set(image.sha256, bytes ? full : "its file is missing, or has changed since the run");
      return undefined;
    }
    this.#lacking.set(image.sha256, null);
    this.#bytes += bytes.length;
    return `data:${image.media_type};base64,${bytes.toString("base64")}`;
  }
}
