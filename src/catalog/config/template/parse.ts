// The grammar of Go's text/template. No library for it runs in Node without Go itself.
import { quote } from "../../../core/text";

export type Operand = { fields: string[] } & (
  | { type: "literal"; value: unknown }
  | { type: "variable"; name: string }
  | { type: "function"; name: string }
  | { type: "pipeline"; pipeline: Pipeline }
);

export interface Pipeline {
  assigns: string[];
  commands: Operand[][];
}

export type Node =
  | string
  | { type: "print"; pipeline: Pipeline }
  | { type: "if" | "with" | "range"; pipeline: Pipeline; body: Node[]; otherwise: Node[] }
  | { type: "other" };

export class TemplateError extends Error {}

/** The name of the variable that stands for the cursor, `.`. */
export const DOT = ".";

const FUNCTIONS = "and call eq ge gt html index js le len lt ne not or print printf println slice urlquery".split(" ");
const CONSTANTS: Record<string, unknown> = { true: true, false: false, nil: null };

const token = (source: string): RegExp => new RegExp(source, "yu");
const NAME = String.raw`[\p{L}\p{Nd}_]`;
const TOKENS = {
  text: token(String.raw`[^]*?(?=\{\{|$)`),
  open: token(String.raw`\{\{(?:-[ \t\r\n])?`),
  comment: token(String.raw`/\*(?:(?!\*/)[^])*\*/(?=(?:[ \t\r\n]-)?\}\})`),
  close: token(String.raw`[ \t\r\n]+-\}\}[ \t\r\n]*|[ \t\r\n]*\}\}`),
  space: token(String.raw`[ \t\r\n]+`),
  keyword: token(String.raw`[ \t\r\n]*(if|with|range|else|end|define|template|block|break|continue)(?!${NAME})`),
  chained: token(String.raw`[ \t\r\n]+(if|with)(?!${NAME})`),
  assignment: token(String.raw`\s*(\$${NAME}*)(?:\s*,\s*(\$${NAME}*))?(?:\s*:=|\s+=)`),
  endOfCommand: token(String.raw`(?=[ \t\r\n]+-\}\}|[ \t\r\n]*(?:\}\}|[|)]))`),
  pipe: token(String.raw`[ \t\r\n]*\|`),
  leftParenthesis: token(String.raw`\(`),
  rightParenthesis: token(String.raw`[ \t\r\n]*\)`),
  field: token(String.raw`\.((?!\d)${NAME}+)`),
  dot: token(String.raw`\.(?!${NAME})`),
  variable: token(String.raw`\$${NAME}*`),
  string: token(
    String.raw`"((?:[^"\\\n]|\\[abfnrtv\\"]|\\[0-3][0-7]{2}|\\x\p{AHex}{2}|\\u\p{AHex}{4}|\\U\p{AHex}{8})*)"`,
  ),
  rawString: token("`([^`]*)`"),
  character: token(String.raw`'(?:[^'\\\n]|\\[^'\n]+|\\')'`),
  number: token(String.raw`[+-]?(?:0[xXoObB][\p{AHex}_]+|(?:\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(?:[eE][+-]?\d+)?)i?`),
  identifier: token(`${NAME}+`),
};

/** Throws a TemplateError where Go would not parse the text. */
export function parseTemplate(source: string): Node[] {
  const [nodes, stop] = new Parser(source).list();
  if (stop) throw new TemplateError(`it has an {{${stop}}} that belongs to nothing`);
  return nodes;
}

class Parser {
  private at = 0;
  private variables = ["$"];
  private loops = 0;

  constructor(private readonly source: string) {}

  /** Reads up to the end of the text, or into the next `else` or `end`, whose keyword it then gives too. */
  list(): [Node[], stop?: string] {
    const nodes: Node[] = [];
    for (;;) {
      const [text = ""] = this.take("text") ?? [];
      const [open] = this.take("open") ?? [];
      nodes.push(open?.includes("-") ? text.trimEnd() : text);
      if (!open) return [nodes];
      const [, keyword] = this.take("keyword") ?? [];
      if (keyword === "else" || keyword === "end") return [nodes, keyword];
      if (keyword) nodes.push(this.statement(keyword));
      else if (this.take("comment")) this.need("close");
      else nodes.push({ type: "print", pipeline: this.pipeline("close") });
    }
  }

  private take(name: keyof typeof TOKENS): RegExpExecArray | null {
    TOKENS[name].lastIndex = this.at;
    const found = TOKENS[name].exec(this.source);
    this.at += found?.[0].length ?? 0;
    return found;
  }

  private need(name: keyof typeof TOKENS): void {
    if (!this.take(name)) throw this.unexpected();
  }

  private unexpected(): TemplateError {
    if (!this.source.includes("}}", this.at)) return new TemplateError("it has a {{ that no }} closes");
    return new TemplateError(`it does not parse at character ${this.at + 1}`);
  }

  private statement(keyword: string): Node {
    if (keyword === "if" || keyword === "with" || keyword === "range") return this.branches(keyword);
    if (keyword === "break" || keyword === "continue") {
      if (this.loops === 0) throw new TemplateError(`it has a {{${keyword}}} outside a {{range}}`);
      this.need("close");
      return { type: "other" };
    }
    this.take("space");
    if (!this.take("rawString")) this.need("string");
    if (keyword === "define") this.need("close");
    else if (keyword === "block" || !this.take("close")) this.pipeline("close");
    if (keyword !== "template") this.end(keyword, this.list()[1]);
    return { type: "other" };
  }

  private branches(type: "if" | "with" | "range"): Node {
    const outer = [...this.variables];
    const pipeline = this.pipeline("close");
    this.loops += Number(type === "range");
    const [body, stop] = this.list();
    this.loops -= Number(type === "range");
    const otherwise = this.otherwise(type, stop);
    this.variables = outer;
    return { type, pipeline, body, otherwise };
  }

  /** What follows the first branch, with its `end`. An `else if` shares that with the `if` before it. */
  private otherwise(type: "if" | "with" | "range", stop: string | undefined): Node[] {
    if (stop !== "else") return this.end(type, stop);
    const [, chained] = this.take("chained") ?? [];
    if (chained === type) return [this.branches(type)];
    if (chained) throw this.unexpected();
    this.need("close");
    const [nodes, last] = this.list();
    this.end(type, last);
    return nodes;
  }

  private end(keyword: string, stop: string | undefined): [] {
    if (stop !== "end") throw new TemplateError(`it has an {{${keyword}}} without its {{end}}`);
    this.need("close");
    return [];
  }

  private pipeline(closer: "close" | "rightParenthesis"): Pipeline {
    const assigns = this.take("assignment")?.slice(1).filter(Boolean) ?? [];
    this.variables.push(...assigns);
    const commands = [this.command()];
    // Go lets a pipeline end in a bar.
    while (this.take("pipe")) {
      if (this.take(closer)) return { assigns, commands };
      commands.push(this.command());
      const [first] = commands.at(-1) ?? [];
      if (first?.type === "literal" || (first?.type === "variable" && first.name === DOT && first.fields.length === 0))
        throw new TemplateError("it pipes into something that is no function");
    }
    this.need(closer);
    return { assigns, commands };
  }

  private command(): Operand[] {
    this.take("space");
    const operands = [this.operand()];
    while (!this.take("endOfCommand")) {
      this.need("space");
      operands.push(this.operand());
    }
    return operands;
  }

  private operand(): Operand {
    const literal = (value: unknown): Operand => ({ type: "literal", value, fields: [] });
    const [, string] = this.take("string") ?? this.take("rawString") ?? [];
    if (string !== undefined) return literal(string);
    const [number] = this.take("number") ?? this.take("character") ?? [];
    if (number) return literal(Number(number));
    if (this.take("dot")) return { type: "variable", name: DOT, fields: [] };
    if (this.take("leftParenthesis"))
      return { type: "pipeline", pipeline: this.pipeline("rightParenthesis"), fields: this.fields() };
    const [variable] = this.take("variable") ?? [];
    if (variable && !this.variables.includes(variable)) throw new TemplateError(`it never defines ${quote(variable)}`);
    const [name] = (!variable && this.take("identifier")) || [];
    if (name && Object.hasOwn(CONSTANTS, name)) return literal(CONSTANTS[name]);
    if (name && !FUNCTIONS.includes(name))
      throw new TemplateError(`there is no function ${quote(name)}, and a field starts with a dot`);
    const fields = this.fields();
    if (name) return { type: "function", name, fields };
    if (!variable && fields.length === 0) throw this.unexpected();
    return { type: "variable", name: variable ?? DOT, fields };
  }

  private fields(): string[] {
    const names: string[] = [];
    for (let field; (field = this.take("field"));) names.push(String(field[1]));
    return names;
  }
}
