import { EXIT } from '../report/status.ts';
import { clean } from '../workflows/clean.ts';
import { complain, say } from './output.ts';

export async function cleanCommand(flags: { contract?: string }): Promise<number> {
  const { removed, leftovers, live, unfinished } = await clean(flags);
  for (const item of removed) say(`removed ${item}`);
  for (const id of live) say(`run ${id} is still going, and was left alone`);
  for (const item of leftovers) complain(`could not remove ${item}`);
  for (const folder of unfinished) say(`kept ${folder}, to try again; delete it if you remove those things yourself`);
  if (removed.length + leftovers.length === 0) say('nothing to clean');
  return leftovers.length > 0 ? EXIT.undecided : EXIT.ok;
}
