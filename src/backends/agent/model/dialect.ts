// The part of a model's API that a scripted model needs.
import type { Json } from '../../../base/json.ts';

export interface ToolCall {
  tool: string;
  /** Text for a tool that takes no JSON. */
  input: object | string;
}

export interface Tool {
  name: string;
  /** The names of its arguments. */
  takes: string[];
}

export interface Dialect {
  /** None in a side request, such as for a page's summary. */
  toolsIn(request: Json): Tool[];
  /** What the agent answered to the call with this id, or null. */
  replyIn(request: Json, id: string): Json;
  /** The events of a response that makes the call, or that ends the turn. */
  respond(request: Json, id: string, call: ToolCall | null): { type?: string; [key: string]: unknown }[];
  /** A call that names tools which the requests leave out. */
  hidden?: { call: ToolCall; toolsIn(reply: string): Tool[] };
}
