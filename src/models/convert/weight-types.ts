/** The files of a repository that are converted. */
export const WEIGHTS_FILE = /^model(-\d+-of-\d+)?\.safetensors$/;

/** What the matrices of a converted model can be stored as. The first is the default. */
export const WEIGHT_TYPES = ["F16", "BF16", "Q8_0"] as const;
export type WeightType = (typeof WEIGHT_TYPES)[number];

/** Q8_0 stores this many values of a row as one byte each, after a scale of two bytes. */
export const Q8_BLOCK = 32;
export const BYTES_PER_VALUE = { F32: 4, F16: 2, BF16: 2, Q8_0: (2 + Q8_BLOCK) / Q8_BLOCK } as const;
export type TensorType = keyof typeof BYTES_PER_VALUE;
