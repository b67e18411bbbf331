// Reads single values as Go's standard library does. Each gives undefined for a text that it rejects.

export const SECOND = 1e9;

const NANOSECONDS: Record<string, number> = { ns: 1, us: 1e3, µs: 1e3, μs: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 };
const DECIMAL = String.raw`(?:\d+(?:\.\d*)?|\.\d+)`;
const DURATION_PART = new RegExp(`(${DECIMAL})(${Object.keys(NANOSECONDS).join("|")})`, "gy");

const DIGITS = String.raw`\d+(?:_\d+)*`;
const FLOAT = new RegExp(String.raw`^[+-]?(?:${DIGITS}(?:\.(?:${DIGITS})?)?|\.${DIGITS})(?:e[+-]?${DIGITS})?$`, "i");
const HEX_FLOAT = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i;

export function parseBool(text: string): boolean | undefined {
  if (/^(1|t|T|true|True|TRUE)$/.test(text)) return true;
  return /^(0|f|F|false|False|FALSE)$/.test(text) ? false : undefined;
}

export type IntegerType = "int32" | "int64" | "uint32" | "uint63";

export function parseInteger(text: string, type: IntegerType): number | undefined {
  const signed = type.startsWith("int");
  if (!(signed ? /^[+-]?\d+$/ : /^\d+$/).test(text)) return undefined;
  const limit = 2n ** BigInt(Number(type.slice(-2)) - Number(signed));
  return BigInt(text) >= -limit && BigInt(text) < limit ? Number(text) : undefined;
}

export function parseFloat64(text: string): number | undefined {
  if (/^nan$/i.test(text)) return NaN;
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  const [, sign, whole, fraction = "", exponent] = HEX_FLOAT.exec(text) ?? [];
  const hexadecimal = parseInt(`${sign}${whole}${fraction}`, 16) * 2 ** (Number(exponent) - 4 * fraction.length);
  const value = FLOAT.test(text) ? Number(text.replaceAll("_", "")) : hexadecimal;
  return Number.isFinite(value) ? value : undefined;
}

/** In nanoseconds. */
export function parseDuration(text: string): number | undefined {
  const unsigned = text.replace(/^[+-]/, "");
  if (unsigned === "0") return 0;
  const parts = [...unsigned.matchAll(DURATION_PART)];
  if (parts.length === 0 || parts.map(([part]) => part).join("") !== unsigned) return undefined;
  const amounts = parts.map(([, amount = "", unit = ""]) => {
    const [whole, fraction = ""] = amount.split(".");
    const scale = Number(NANOSECONDS[unit]);
    return Number(whole) * scale + Math.trunc(Number(fraction) * (scale / 10 ** fraction.length));
  });
  const total = amounts.reduce((sum, amount) => sum + amount);
  return total < 2 ** 63 ? (text.startsWith("-") ? -total : total) : undefined;
}
