export interface Testable {
  kind: 'container' | 'workload' | 'compose' | 'devcontainer' | 'agent';
  name: string;
  /** For containers, the names of all that have this image and these settings. */
  members: string[];
  /** The one that tests it, for a shell. */
  command: string;
}
