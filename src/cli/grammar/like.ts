// The flags for a container that a program has started.
import { Option } from 'commander';
import { DIALECTS } from '../../contract/names.ts';

export const likeOption = (): Option =>
  new Option('--like <container>', "in place of a command: new containers that have this one's settings");

export const dialectOption = (): Option =>
  new Option('--dialect <name>', `how fixes are written: ${DIALECTS.join(', ')}`);
