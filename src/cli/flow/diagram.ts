// Routes as a Mermaid flowchart, in which every name stays text.
import { describePlace, type Route } from "./routes";

export type Mark = "added" | "removed" | "changed";

export interface DrawnRoute extends Route {
  mark?: Mark;
}

const COLOURS: Record<Mark, string> = { added: "#2da44e", removed: "#cf222e", changed: "#bf8700" };
const LONGEST_LABEL = 100;

export function diagramOf(routes: DrawnRoute[]): string {
  const places = routes.flatMap(({ from, to }) => [from, to]);
  const [namespace, ...others] = new Set(places.flatMap((place) => place.namespace ?? []));
  const names = places.map((place) => describePlace(place, others.length > 0 ? undefined : namespace));
  const ids = new Map([...new Set(names)].map((name, index) => [name, `n${index}`]));
  const links = routes.map((route, index) => {
    const from = ids.get(String(names[2 * index]));
    const to = ids.get(String(names[2 * index + 1]));
    const arrow = route.mark === "removed" ? "-.->" : route.mark ? "==>" : "-->";
    // The mark is a word too, for whoever cannot tell the colours apart.
    const label = [route.mark, ...captionOf(route)].filter(Boolean).join(", ");
    return `${from} ${arrow}${label && `|${quoted(label)}|`} ${to}`;
  });
  const styles = routes.flatMap(({ mark }, index) => (mark ? `linkStyle ${index} stroke:${COLOURS[mark]}` : []));
  const nodes = [...ids].map(([name, id]) => `${id}[${quoted(name)}]`);
  return ["flowchart LR", ...[...nodes, ...links, ...styles].map((line) => `  ${line}`)].join("\n");
}

function captionOf({ from, via, role, filter }: Route): (string | undefined)[] {
  const isOwn = from.kind === via.kind && from.name === via.name;
  return [
    isOwn ? undefined : `${via.kind} ${via.name}`,
    ["sink", "subscriber"].includes(role) ? undefined : role,
    filter,
  ];
}

/**
 * Mermaid reads Markdown, HTML, icons and formulas even inside quotes. So special characters are written as codes, such
 * as `#60;`.
 */
function quoted(text: string): string {
  const characters = [...text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, "?")];
  const shown = characters.length > LONGEST_LABEL ? [...characters.slice(0, LONGEST_LABEL), "..."] : characters;
  const code = (character: string): string => `#${character.codePointAt(0)};`;
  // Mermaid also takes the word `direction` for a statement wherever it stands, and `www.` for a link.
  return `"${shown.join("").replace(/[^\w ,./=()-]|_|^[\d -]|(?<=www)\.|d(?=irection)/giu, code) || " "}"`;
}
