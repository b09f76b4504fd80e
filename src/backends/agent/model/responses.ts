// OpenAI's Responses API, as Codex speaks it. Its newer models get one tool, `exec`, whose JavaScript calls the others.
import { at, type Json, keysOf, listOf, type Settings, textOf } from '../../../base/json.ts';
import type { Dialect, Tool, ToolCall } from './dialect.ts';

const itemsIn = (request: Json): Json[] => listOf(at(request, 'input'));

function offeredIn(request: Json): Json[] {
  const tools = [request, ...itemsIn(request)].flatMap((holder) => listOf(at(holder, 'tools')));
  return tools.flatMap((tool) => (at(tool, 'type') === 'namespace' ? listOf(at(tool, 'tools')) : [tool]));
}

const scriptTool = (request: Json): Json | undefined => offeredIn(request).find((tool) => at(tool, 'name') === 'exec');

/** From the TypeScript in which `exec` declares them. */
const declaredIn = (text: string): Tool[] =>
  [...text.matchAll(/declare const tools: \{ (\w+)\(([\s\S]*?)\): Promise/g)].map(([, name = '', list = '']) => ({
    name,
    takes: [...list.matchAll(/^\s*(\w+)\??:/gm)].map(([, one = '']) => one),
  }));

function itemFor(request: Json, id: string, call: ToolCall | null): Settings {
  if (!call) return { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
  const script = `// @exec: {"yield_time_ms": 120000}\ntext(await tools.${call.tool}(${JSON.stringify(call.input)}))`;
  const { tool: name, input } = scriptTool(request) && call.tool !== 'exec' ? { tool: 'exec', input: script } : call;
  return typeof input === 'string'
    ? { type: 'custom_tool_call', call_id: id, name, input }
    : { type: 'function_call', call_id: id, name, arguments: JSON.stringify(input) };
}

export const RESPONSES: Dialect = {
  toolsIn: (request) => [
    ...offeredIn(request).map((tool) => ({
      name: textOf(at(tool, 'name') ?? at(tool, 'type')),
      takes: keysOf(at(tool, 'parameters', 'properties')),
    })),
    ...declaredIn(textOf(at(scriptTool(request), 'description'))),
  ],
  replyIn: (request, id) =>
    itemsIn(request).find((item) => at(item, 'call_id') === id && at(item, 'output') !== null) ?? null,
  respond: (request, id, call) => [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item: itemFor(request, id, call) },
    { type: 'response.completed', response: { id } },
  ],
  hidden: {
    call: {
      tool: 'exec',
      input:
        'text(ALL_TOOLS.map(({ description }) => description.replace(/^\\s*\\/\\/.*\\n/gm, "").match(/declare const[^]*?Promise/)).join())',
    },
    toolsIn: declaredIn,
  },
};
