// Kubernetes' quantities, such as `500m` and `1Gi`.

const QUANTITY = /^([+-]?)(\d*(?:\.\d*)?)(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;

/** Kubernetes reads a quantity without digits, such as `Mi`, as zero. */
export function parseQuantity(text: string): number | undefined {
  const [whole, sign, digits = "", binary, decimal, exponent = "0"] = QUANTITY.exec(text) ?? [];
  if (!whole) return undefined;
  const amount = `${sign}0${digits}`;
  if (binary) return Number(amount) * 1024 ** ("KMGTPE".indexOf(binary) + 1);
  return Number(`${amount}e${decimal ? 3 * ("num kMGTPE".indexOf(decimal) - 3) : exponent}`);
}

const DECIMAL_UNITS = ["m", "", "k", "M", "G", "T"];
const BINARY_UNITS = ["", "Ki", "Mi", "Gi", "Ti"];

/**
 * A quantity as Kubernetes stores it, which is as a whole number of the largest unit that fits: `0.5` becomes `500m`,
 * and `1024Mi` becomes `1Gi`. Any other text stays as it is.
 */
export function canonicalQuantity(text: string): string {
  const amount = /^\d*\.?\d+([mkMGT]|[KMGT]i)?$/.test(text) ? parseQuantity(text) : undefined;
  if (!amount) return text;
  const isBinary = text.endsWith("i");
  const units = isBinary ? BINARY_UNITS : DECIMAL_UNITS;
  const step = isBinary ? 1024 : 1000;
  const inSmallestUnit = isBinary ? amount : 1000 * amount;
  // This rounds away the error of floating-point numbers, in which 1.1 times 1000 is not a whole number.
  const count = Number(inSmallestUnit.toPrecision(15));
  const index = units.findLastIndex((_, power) => Number.isInteger(count / step ** power));
  return index < 0 ? text : `${count / step ** index}${units[index]}`;
}
