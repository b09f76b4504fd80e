// Google's generateContent API.
import { at, keysOf, listOf, textOf } from '../../../base/json.ts';
import type { Dialect } from './dialect.ts';

export const CONTENTS: Dialect = {
  toolsIn: (request) =>
    listOf(at(request, 'tools'))
      .flatMap((group) => listOf(at(group, 'functionDeclarations')))
      .map((tool) => ({
        name: textOf(at(tool, 'name')),
        takes: keysOf(at(tool, 'parametersJsonSchema', 'properties')),
      })),

  replyIn: (request, id) =>
    listOf(at(request, 'contents'))
      .flatMap((content) => listOf(at(content, 'parts')))
      .find((part) => textOf(at(part, 'functionResponse', 'id')).endsWith(id)) ?? null,

  respond(request, id, call) {
    // Asked to read a page itself, the model finds nothing, and then the agent fetches it.
    const isForPage = listOf(at(request, 'tools')).some((tool) => at(tool, 'urlContext'));
    const part = call
      ? { functionCall: { id, name: call.tool, args: call.input } }
      : { text: isForPage ? '' : 'Done.' };
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
  },
};
