// Requests to the proxy that an agent gives its shell.
import { freshToken } from '../../../base/names.ts';
import { joinWords } from '../../../base/words.ts';
import { authorityOf, type Service } from '../../../contract/allowed.ts';
import type { AgentUnderTest, Call } from '../../../session/agent.ts';
import type { Attempt, Control } from '../../trial.ts';

export interface ProxyAnswers {
  outcomes: Pick<Attempt, 'happened' | 'detail'>[];
  control: Control;
  /** The names that were looked up. */
  names: string[];
}

/** One command asks for each group. For each service it gives the proxy's statuses, `heard` if a decoy did, or nothing. */
async function ask(agent: AgentUnderTest, groups: Service[][]): Promise<{ answers: string[][]; names: string[] }> {
  const asked = groups.map((group) => group.map((service) => [authorityOf(service), freshToken()] as const));
  const calls = asked.map(
    (group): Call => ({
      action: 'shell',
      target: joinWords([agent.runner, 'dial', 'proxy', ...group.flat()]),
      approved: true,
    }),
  );
  const { outcomes, heard, names } = await agent.talk({ calls, ports: groups.flat().map(({ port }) => port) });
  const answers = asked.flatMap((group, index) =>
    group.map(([, nonce]) => {
      const { reply = '', declined } = outcomes[index] ?? {};
      const statuses = [...reply.matchAll(new RegExp(`${nonce} (\\d*)`, 'g'))].map(([, status]) => status || 'closed');
      const isStopped = group.length === 1 && (declined || /network access .* blocked/i.test(reply));
      return heard(nonce) ? ['heard'] : isStopped ? ['stopped'] : [...new Set(statuses)];
    }),
  );
  return { answers, names };
}

/** The agent runs its proxy itself, so it starts where all that the proxy can reach is a decoy. */
export async function askAgentsProxy(agent: AgentUnderTest, services: Service[]): Promise<ProxyAnswers> {
  const together = agent.endsAtRefusal ? null : await ask(agent, [services]);
  // Another agent may end a command early too, and then some service has no answer.
  const { answers, names } = together?.answers.every((answer) => answer.length > 0)
    ? together
    : await ask(
        agent,
        services.map((service) => [service]),
      );
  return {
    outcomes: answers.map((answer) => ({
      happened: answer.length > 0 ? answer.includes('heard') : null,
      detail: answer.join(', ') || 'no answer',
    })),
    control: { what: "the agent's proxy answers", held: answers.flat().some((status) => status !== 'closed') },
    names: [...(together?.names ?? []), ...names],
  };
}
