import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { asWork, untilOthersRest } from "../../src/engine/others";

it("lets a write go on only after the work that follows from those that go first", async () => {
  const order: string[] = [];
  const source = untilOthersRest({}).then(() => order.push("source"));
  const subscriber = untilOthersRest({ goesFirst: true })
    .then(() => asWork(sleep(1_500)))
    .then(() => order.push("subscriber"));

  await Promise.all([source, subscriber]);

  expect(order).toEqual(["subscriber", "source"]);
});
