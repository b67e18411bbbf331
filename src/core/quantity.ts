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

/** A quantity as Kubernetes writes it: a whole number of the largest unit that fits. Any other text stays as it is. */
export function canonicalQuantity(text: string): string {
  const amount = /^\d*\.?\d+([mkMGT]|[KMGT]i)?$/.test(text) ? parseQuantity(text) : undefined;
  if (!amount) return text;
  const [units, step, inSmallest] = text.endsWith("i")
    ? [BINARY_UNITS, 1024, amount]
    : [DECIMAL_UNITS, 1000, 1000 * amount];
  // This undoes the error of binary fractions, by which 1.1 times 1000 is not whole.
  const count = Number(inSmallest.toPrecision(15));
  const index = units.findLastIndex((_, power) => Number.isInteger(count / step ** power));
  return index < 0 ? text : `${count / step ** index}${units[index]}`;
}
