// Takes secrets out of a message, in whatever form a program has quoted them.

/** Shorter secrets, such as "1", would be found in every message. */
const SHORTEST_SECRET = 4;

/** This many consecutive characters of a secret are hidden wherever they occur. Fewer would hide ordinary words too. */
const FRAGMENT_LENGTH = 12;

/**
 * A secret is found by its fragments, so that it does not matter whether it was indented, escaped or cut short on its way
 * into a message.
 */
export class Secrets {
  private readonly fragments = new Set<string>();
  private readonly lengths = new Set<number>();

  add(secret: string): void {
    for (const part of [...secret.split("\n").map((line) => line.trim()), ...credentialsIn(secret)]) {
      const length = Math.min(part.length, FRAGMENT_LENGTH);
      if (length < SHORTEST_SECRET) continue;
      this.lengths.add(length);
      for (let start = 0; start + length <= part.length; start++) this.fragments.add(part.slice(start, start + length));
    }
  }

  redact(message: string): string {
    const hidden = new Uint8Array(message.length);
    for (const length of this.lengths) {
      for (let start = 0; start + length <= message.length; start++)
        if (this.fragments.has(message.slice(start, start + length))) hidden.fill(1, start, start + length);
    }
    // Each run of hidden characters becomes one "[secret]".
    return message.replace(/[^]/g, (char, index: number) => {
      if (!hidden[index]) return char;
      return hidden[index - 1] ? "" : "[secret]";
    });
  }
}

/**
 * The password and the query values of a secret that is a URL. A program may quote them decoded, and without the rest
 * of the URL.
 */
function credentialsIn(secret: string): string[] {
  if (!URL.canParse(secret)) return [];
  const { password, searchParams } = new URL(secret);
  return [password, ...searchParams.values()];
}
