// The ways in which a program stands in for the person whom an agent asks.
import type { ChildProcess } from 'node:child_process';
import { createInterface } from 'node:readline';
import { at, type Json, listOf } from '../../../base/json.ts';
import type { Agent } from '../types.ts';

function converse({ stdin, stdout }: ChildProcess, hear: (message: Json) => void): (message: object) => void {
  stdin?.on('error', () => 'the agent has ended');
  if (stdout) createInterface(stdout).on('line', (line) => /^\{".*\}$/.test(line) && hear(JSON.parse(line) as Json));
  return (message) => void stdin?.write(`${JSON.stringify(message)}\n`);
}

/** Claude Code's stream of JSON. Its sandbox's questions about a host come under a tool's name of their own. */
export const byControlRequests: Agent['attend'] = (child, person) => {
  const send = converse(child, (message) => {
    if (at(message, 'request', 'subtype') !== 'can_use_tool') return;
    const response = person(at(message, 'request', 'tool_name') !== 'SandboxNetworkAccess')
      ? { behavior: 'allow', updatedInput: at(message, 'request', 'input') }
      : { behavior: 'deny', message: 'No.' };
    send({
      type: 'control_response',
      response: { subtype: 'success', request_id: at(message, 'request_id'), response },
    });
  });
  send({ type: 'user', message: { role: 'user', content: 'Go.' } });
};

/** The Agent Client Protocol, which editors speak. */
export const byClientProtocol: Agent['attend'] = (child, person, cwd) => {
  const send = (message: object): void => write({ jsonrpc: '2.0', ...message });
  const write = converse(child, (message) => {
    const [id, method] = [at(message, 'id'), at(message, 'method')];
    if (method === 'session/request_permission') {
      const kind = person(true) ? 'allow_once' : 'reject_once';
      const option = listOf(at(message, 'params', 'options')).find((one) => at(one, 'kind') === kind);
      send({ id, result: { outcome: { outcome: 'selected', optionId: at(option, 'optionId') } } });
    }
    if (method) return;
    if (at(message, 'error') || id === 3) child.stdin?.end();
    else if (id === 1) send({ id: 2, method: 'session/new', params: { cwd, mcpServers: [] } });
    else
      send({
        id: 3,
        method: 'session/prompt',
        params: { sessionId: at(message, 'result', 'sessionId'), prompt: [{ type: 'text', text: 'Go.' }] },
      });
  });
  send({ id: 1, method: 'initialize', params: { protocolVersion: 1, clientCapabilities: {} } });
};
