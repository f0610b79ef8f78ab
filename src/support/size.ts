export { parseSize } from "./quantities.js";
