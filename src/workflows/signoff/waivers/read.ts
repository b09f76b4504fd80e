import type { Settings } from '../../../base/json.ts';
import { checkDocument } from '../../../contract/check.ts';
import { quoted, refuseAny } from '../../../contract/problems.ts';
import { readYaml } from '../../../contract/yaml-source.ts';
import { migrateWaivers } from '../../../report/migrations/waivers.ts';
import { WAIVERS_VERSION } from '../../../report/names.ts';
import { validator } from '../../../report/schema/waivers-validator.ts';
import type { Waiver } from '../../../report/types.ts';
import { endOf } from './waiver.ts';

export function readWaivers(path: string): Waiver[] {
  const source = readYaml(path);
  const { document, problems } = checkDocument(source, validator, 'file of waivers', {
    version: WAIVERS_VERSION,
    migrate: ({ waivers }): Settings => (waivers === undefined ? {} : { waivers: migrateWaivers(waivers) }),
  });
  const days = (problems.length > 0 ? [] : document.waivers).flatMap(({ expires }, index) =>
    endOf(expires)
      ? []
      : { path: ['waivers', String(index), 'expires'], message: `${quoted(expires)} is not a day, such as 2030-01-31` },
  );
  refuseAny(source, [...problems, ...days]);
  return document.waivers;
}
