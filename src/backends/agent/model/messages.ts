// Anthropic's Messages API.
import { at, keysOf, listOf, textOf } from '../../../base/json.ts';
import type { Dialect } from './dialect.ts';

export const MESSAGES: Dialect = {
  toolsIn: (request) =>
    listOf(at(request, 'tools')).map((tool) => ({
      name: textOf(at(tool, 'name')),
      takes: keysOf(at(tool, 'input_schema', 'properties')),
    })),

  replyIn: (request, id) =>
    listOf(at(request, 'messages'))
      .flatMap((message) => listOf(at(message, 'content')))
      .find((block) => at(block, 'tool_use_id') === id) ?? null,

  respond: (request, id, call) => [
    {
      type: 'message_start',
      message: {
        id: `msg_${id}`,
        type: 'message',
        role: 'assistant',
        model: at(request, 'model'),
        content: [],
        usage: { input_tokens: 1, output_tokens: 1 },
      },
    },
    {
      type: 'content_block_start',
      index: 0,
      content_block: call ? { type: 'tool_use', id, name: call.tool, input: {} } : { type: 'text', text: '' },
    },
    {
      type: 'content_block_delta',
      index: 0,
      delta: call
        ? { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }
        : { type: 'text_delta', text: 'Done.' },
    },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 1 } },
    { type: 'message_stop' },
  ],
};
