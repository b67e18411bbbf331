// Gives out the names that must be unique in an imported program: those of its variables, resources and config keys.

export class Names {
  private readonly taken = new Set<string>();
  /** The number to try next for a name that is taken, so that its thousandth repeat takes no longer than its second. */
  private readonly nextNumbers = new Map<string, number>();

  /** `separator` goes between a name and its number, as the dash does in `web-2`. */
  constructor(private readonly separator: string) {}

  has(name: string): boolean {
    return this.taken.has(name);
  }

  /** The name itself where it is free, or else the name with the first free number from 2 on. */
  take(wanted: string): string {
    let name = wanted;
    let number = this.nextNumbers.get(wanted) ?? 2;
    while (this.taken.has(name)) name = `${wanted}${this.separator}${number++}`;
    this.nextNumbers.set(wanted, number);
    this.taken.add(name);
    return name;
  }
}
