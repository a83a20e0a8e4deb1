export const maxSourceLength = 50_000;
export const maxDepth = 200;
/** `between` and `case x when` repeat their subject, so a tree can be larger than its source. */
export const maxNodes = 50_000;
export const maxTextLength = 1_000_000;
export const maxListLength = 100_000;
/** Of a list or record: one for each value in it, and one for every eight characters. */
export const maxWeight = 1_000_000;
/** Of one formula, in units of weight; a call costs `callCost`. */
export const maxWork = 10_000_000;
export const callCost = 10;
/** Of all the text that one function makes from one batch. */
export const maxBatchText = 32_000_000;
