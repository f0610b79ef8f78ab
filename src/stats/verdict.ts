/** What any comparison of a candidate with a baseline concludes. */
export type SwapVerdict = "swap" | "keep" | "undecided";
