// Whether an engine has been given a seccomp profile of its owner's, which then holds for every container.
import { at, type Json, textOf, wordsOf } from '../../base/json.ts';
import type { Engine } from './engine.ts';

/** Podman's is built in, or comes with its package. */
const BUILT_IN = /^(default|builtin|unconfined|null|\/usr\/share\/containers\/seccomp\.json|)$/;

export async function hasOwnFilter(engine: Engine): Promise<boolean> {
  const info = JSON.parse(await engine.ask('info', '--format', '{{json .}}')) as Json;
  const ofDocker = wordsOf(at(info, 'SecurityOptions')).flatMap(
    (option) => /^name=seccomp,profile=(.*)$/s.exec(option)?.slice(1) ?? [],
  );
  return ![...ofDocker, textOf(at(info, 'host', 'security', 'seccompProfilePath'))].every((one) => BUILT_IN.test(one));
}
