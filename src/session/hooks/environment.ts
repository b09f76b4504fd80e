import { expand, mentions } from '../../contract/placeholders.ts';

/** PATH, HOME and what `provider.environment` names or sets. A setting needs the values that it is made from. */
export function providerEnvironment(
  entries: string[],
  values: Record<string, string>,
): Record<string, string | undefined> {
  return Object.fromEntries(
    ['PATH', 'HOME', ...entries].map((entry) => {
      const [, name, setting = ''] = /^(\w+)=(.*)$/s.exec(entry) ?? [];
      if (!name) return [entry, process.env[entry]];
      const lacking = ['provider', 'operation'].some((value) => mentions([setting], value) && !values[value]);
      return [name, lacking ? undefined : expand([setting], values)[0]];
    }),
  );
}
