// Drift as the changes that a person made: one item for each, however many settings and checks it moves. Nothing here is escaped yet.
import { groupBy } from '../base/distinct.ts';
import { SEVERITIES } from '../report/names.ts';
import { partOf } from '../report/parts.ts';
import type { CheckResult, Drift, Report, SettingChange } from '../report/types.ts';
import { ENGINE_SOCKET, FOLLOWING, MOUNT, PRIVILEGED, TOPICS, type Topic } from './change-topics.ts';

export interface Change {
  /** What the user set comes before what was observed. Empty for checks that got worse by themselves. */
  settings: SettingChange[];
  topic: Topic | undefined;
  /** The launcher's own file, if the setting came with a change to that. */
  launcher?: SettingChange;
  /** The checks that it made worse, the worst first. */
  checks: CheckResult[];
}

const isObserved = ({ field }: SettingChange): boolean => field.startsWith('observed.');

function topicOf({ field, new: now }: SettingChange): Topic | undefined {
  const isSocket = MOUNT.pattern.test(field) && ENGINE_SOCKET.pattern.test(JSON.stringify(now));
  return isSocket ? ENGINE_SOCKET : TOPICS.find(({ pattern }) => pattern.test(field));
}

function keyOf(setting: SettingChange): string {
  const [topic, { field }] = [topicOf(setting), setting];
  if (topic === MOUNT)
    return field.slice(field.indexOf('./') + 1).replace(/\.(readOnly|flags|size|inodes|source|origin|type)$/, '');
  return topic && !field.startsWith('declared.') ? topic.name : field;
}

/** Those that fail the gate. */
function objectedTo({ settings, causes }: Drift): SettingChange[] {
  const isCause = (kind: string, key: string): boolean => causes.some((one) => one.kind === kind && one.key === key);
  return settings.filter(
    ({ field, direction }) =>
      direction === 'weaker' ||
      (direction === 'unknown' && isCause('review', partOf(field))) ||
      (field.startsWith('image.') && isCause('fail-on', 'image')) ||
      (/^host\..*ernel$/.test(field) && isCause('fail-on', 'kernel')),
  );
}

function bySetting(drift: Drift, command: string[]): Change[] {
  const settings = objectedTo(drift).sort((a, b) => Number(isObserved(a)) - Number(isObserved(b)));
  const all = groupBy(settings, keyOf).map(
    (group): Change => ({ settings: group, topic: topicOf(group[0]), checks: [] }),
  );
  const follows = ({ settings }: Change): boolean =>
    settings.every((one) => isObserved(one) || FOLLOWING.test(one.field));
  const made = all.filter((one) => !follows(one));
  const ofEngine = made.filter(({ settings: [first] }) => /^accepted\.|\.command\b/.test(first?.field ?? ''));
  const cause = made.find(({ topic }) => topic === PRIVILEGED) ?? (ofEngine.length === 1 ? ofEngine[0] : undefined);
  cause?.settings.push(...all.filter(follows).flatMap((one) => one.settings));
  const changes = cause ? made : all;
  const edited = changes.find(({ settings: [first] }) => command.some((word) => first?.field === `supervisor.${word}`));
  const [launcher] = edited?.settings ?? [];
  if (!launcher || ofEngine.length === 0) return changes;
  for (const one of ofEngine) one.launcher = launcher;
  return changes.filter((one) => one !== edited);
}

const severityOf = (check: CheckResult | undefined): number =>
  check?.verdict === 'fail' ? SEVERITIES.indexOf(check.severity ?? 'medium') : SEVERITIES.length;

/** Lower is worse. */
function rankOf({ topic, checks, settings }: Change): number {
  if (topic === ENGINE_SOCKET || topic === PRIVILEGED) return -1;
  const isWeaker = settings.some(({ direction }) => direction === 'weaker');
  // A failure that no setting explains comes after the settings, since a reader can act on those.
  const place = topic ? TOPICS.indexOf(topic) : TOPICS.length;
  return (settings.length > 0 ? 0 : 10_000) + severityOf(checks[0]) * 200 + (isWeaker ? 0 : 100) + place;
}

export function changesIn(report: Report, drift: Drift): Change[] {
  const changes = bySetting(drift, report.configuration.declared.sandbox.command ?? []);
  const unexplained: CheckResult[] = [];
  for (const { id, explainedBy, byUpgrade } of drift.verdicts.filter(({ regression }) => regression)) {
    const check = report.checks.find((one) => one.id === id);
    const explaining = changes.find(({ settings }) => settings.some(({ field }) => explainedBy.includes(field)));
    const cause =
      explaining ?? (changes.length === 1 && !byUpgrade && check?.reason !== 'deselected' ? changes[0] : undefined);
    if (check) (cause?.checks ?? unexplained).push(check);
  }
  const alone = groupBy(
    unexplained,
    ({ verdict, remedy, next, id }) => `${verdict} ${verdict === 'fail' ? (remedy ?? id) : next}`,
  );
  const all = [...changes, ...alone.map((checks): Change => ({ settings: [], topic: undefined, checks }))];
  for (const { checks } of all) checks.sort((a, b) => severityOf(a) - severityOf(b));
  return all.sort((a, b) => rankOf(a) - rankOf(b));
}
