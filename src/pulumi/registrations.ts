// Counts the resources that the engine is creating or updating. The SDK's own count includes those that wait for others.
import { monitor } from "./hidden";
import { engineAddress, perRun } from "./run";

const counter = perRun(() => ({ underWay: 0 }));

const watched = new WeakSet<object>();

/** Call it in a constructor, which is before the engine gets to work on what depends on the component. */
export function countRegistrations(): void {
  const engine = monitor();
  if (!engine || !engineAddress() || watched.has(engine)) return;
  watched.add(engine);
  const count = counter();
  const register = engine.registerResource.bind(engine);
  engine.registerResource = (request, callback) => {
    count.underWay++;
    return register(request, (...answer) => {
      count.underWay--;
      callback(...answer);
    });
  };
}

export function registrationsUnderWay(): number {
  return counter().underWay;
}
