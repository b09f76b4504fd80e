// The labels and variables that a container will have, wherever they come from.
import type { Folders } from '../../base/secrets/allowlist.ts';
import { linesIn } from '../../base/secrets/collect.ts';
import type { ImageSettings } from './access.ts';
import type { ContainerPlan } from './rehearsal.ts';
import type { Inherited } from './routing.ts';

export function inheritedBy({ flags }: ContainerPlan, image: ImageSettings | null, folders: Folders): Inherited {
  const values = (wanted: string): string[] => flags.flatMap(({ name, value }) => (name === wanted && value) || []);
  const entries = (name: string): string[] => [
    ...values(`${name}-file`).flatMap((file) => linesIn(file, folders).map((line) => line.trimStart())),
    ...values(name),
  ];
  const passedOn = flags.some(({ name }) => name === 'env-host') ? Object.keys(process.env) : [];
  const variables = [...(image?.Env ?? []), ...passedOn, ...entries('env')];
  return {
    labels: [...Object.keys(image?.Labels ?? {}), ...entries('label')],
    variables: variables.map((entry) => (entry.includes('=') ? entry : `${entry}=${process.env[entry] ?? ''}`)),
    hasNetwork: values('network').at(-1) !== 'none',
  };
}
