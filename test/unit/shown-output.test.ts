// The comparison by which CI holds the README and the tutorials to their outputs.
import { expect, it } from "vitest";
import { isShownBy } from "../sandbox/manual";

const OUTPUT = "NAME   AGE   READY\nhello  12s   yes (a+b)\n\nDone after 40 requests.\n";

it.each([
  ["other spaces, ages and counts of requests", "NAME AGE READY\nhello 2m5s yes (a+b)\nDone after 7 requests."],
  ["lines that are left out", "…\nhello 12s yes (a+b)\n…"],
  ["a part of a line that is left out", "NAME … READY\n…"],
])("accepts %s", (_, shown) => {
  expect(isShownBy(shown, OUTPUT)).toBe(true);
});

it.each([
  ["another word", "…\nhello 12s no (a+b)\n…"],
  ["lines that are left out with no sign", "hello 12s yes (a+b)"],
  ["lines in another order", "…\nhello …\n…\nNAME …\n…"],
  ["a sign in a line that would have to stand for several", "NAME … requests."],
])("refuses %s", (_, shown) => {
  expect(isShownBy(shown, OUTPUT)).toBe(false);
});
