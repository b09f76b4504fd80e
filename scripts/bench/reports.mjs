// Stored reports to measure with, all made from the committed example.
import { join } from 'node:path';
import { fs } from 'zx';
import { root } from '../lib/project.mjs';

const example = () => fs.readJsonSync(join(root, 'reports/example/report.json'));

export function writeFleet(folder, size) {
  const report = example();
  for (let node = 0; node < size; node++) {
    report.run.node = `node-${node}`;
    fs.outputJsonSync(join(folder, report.run.node, 'report.json'), report);
  }
  return folder;
}

/** With `times` as many checks and mounts. `changed` gives each mount another size. */
export function writeEnlarged(file, times, changed) {
  const report = example();
  const copies = (make) => Array.from({ length: times }, (_, copy) => make(copy ? `-${copy}` : '')).flat();
  const { observed } = report.configuration;
  report.checks = copies((suffix) => report.checks.map((check) => ({ ...check, id: check.id + suffix })));
  observed.mounts = Object.fromEntries(
    copies((suffix) =>
      Object.entries(observed.mounts).map(([point, mount]) => [point + suffix, { ...mount, size: changed ? 1 : 2 }]),
    ),
  );
  for (const verdict of Object.keys(report.summary)) report.summary[verdict] *= times;
  fs.outputJsonSync(file, report, { spaces: 2 });
  return file;
}

/** With this many mounts, in the engine's view and in the probe's. `changed` makes them all writable. */
export function writeMounted(file, count, changed) {
  const report = example();
  const { accepted, observed } = report.configuration;
  const points = Array.from({ length: count }, (_, index) => `/data/${index}`);
  accepted.Binds = points.map((point) => `/srv${point}:${point}${changed ? '' : ':ro'}`);
  for (const point of points)
    observed.mounts[point] = { origin: 'host', source: `/srv${point}`, readOnly: !changed, flags: [] };
  fs.outputJsonSync(file, report);
  return file;
}
