import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { plain } from '../base/escape.ts';
import { removeFile } from '../host/files.ts';
import { type OutFolder, prepareFolder } from '../host/folder.ts';
import type { Report } from '../report/types.ts';
import type { Prepared } from '../runner/prepare.ts';
import type { Gate } from '../workflows/drift/gate.ts';
import { renderFleet } from '../workflows/fleet/fleet.ts';
import { fleetExitCode, mergeReports } from '../workflows/fleet/merge.ts';
import { runOnNodes, selectNodes } from '../workflows/fleet/nodes.ts';
import { interruptible } from './interruption.ts';
import type { Keep } from './keep.ts';
import { complain, print, say, terminalOptions } from './output.ts';

interface NodesSetting {
  selector: string;
  atOnce: number | undefined;
  out: string;
  gate: Gate;
  keep: Keep;
}

export async function runNodes(
  prepared: Prepared,
  { selector, atOnce = 4, out, gate, keep }: NodesSetting,
): Promise<number> {
  const nodes = await selectNodes(prepared, selector);
  const folders = new Map(nodes.map((node) => [node, prepareFolder(join(out, node))]));
  const folderOf = (node: string): OutFolder => folders.get(node) as OutFolder;
  let done = 0;
  const finish = (node: string, ungated: Report): Report => {
    const report = gate(ungated);
    keep(report, folderOf(node));
    for (const item of report.run.leftovers) complain(`${node}: could not remove ${item}`);
    process.stderr.write(`${++done}/${nodes.length}  ${plain(node)}\n`);
    return report;
  };
  return interruptible(async (signal) => {
    setMaxListeners(0, signal);
    const members = await runOnNodes(prepared, nodes, { atOnce, signal, finish });
    // An earlier run's report must not answer for it.
    for (const member of members) if ('problem' in member) removeFile(join(folderOf(member.name).real, 'report.json'));
    const fleet = mergeReports(members);
    print(renderFleet(fleet, terminalOptions(process.stdout)));
    say(`Evidence: ${join(out, 'NODE', 'report.json')}`);
    return fleetExitCode(fleet);
  });
}
