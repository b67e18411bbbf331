import fc from "fast-check";
import { expect, it } from "vitest";
import { describeCondition } from "../../src/apps/shared/readiness";
import { Secrets } from "../../src/core/redact";
import { lastMessage } from "../../src/kube/diagnosis";

const redact = (secret: string, message: string) => {
  const secrets = new Secrets();
  secrets.add(secret);
  return secrets.redact(message);
};

it("finds a secret of several lines, however a message has indented, escaped or cut it", () => {
  const line = fc.stringMatching(/^[A-Z0-9]{4,64}$/, { size: "max" });
  const forms = [
    (text) => describeCondition({ type: "", status: "", message: text }),
    (text) => JSON.stringify(text),
    (text) => lastMessage(`${"word ".repeat(115)}${text.replaceAll("\n", " ")}`),
    (text) => text.replaceAll("\n", "\r\n"),
  ];
  fc.assert(
    fc.property(fc.array(line, { minLength: 1 }), fc.constantFrom(...forms), (lines, form) => {
      const secret = lines.join("\n");

      expect(redact(secret, form(`bad key ${secret} here`))).not.toMatch(/[A-Z0-9]/);
    }),
    { seed: 22, numRuns: 300 },
  );
});

it("finds the credentials of a URL by themselves, and leaves other words alone", () => {
  const url = "https://bot:pa55@hooks.example.com/in?token=a%2Bbc";

  expect(redact(url, `POST ${url}: pa55 and a+bc are wrong`)).toBe("POST [secret]: [secret] and [secret] are wrong");
  expect(redact("1", "1 of 2")).toBe("1 of 2");
});
