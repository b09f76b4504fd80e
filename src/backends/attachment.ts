// What an engine says about a sandbox's network, beyond what its links show.
import type { Ports } from '../contract/ports.ts';

/** Ports of the workload that the configuration opens to others. */
export interface Opening extends Ports {
  /** What opens them, as a finding says it. */
  by: string;
  /** The host's address that they are published on. Null where the engine chooses it. */
  address: string | null;
}

export interface Peer {
  /** Its own name first, then its service's and its aliases. */
  names: string[];
  /** On the networks that it shares with the sandbox. */
  addresses: string[];
  /** Those that it declares. */
  ports: Ports[];
  /** It is in the sandbox's own network namespace. */
  beside?: boolean;
}

export interface Attachment {
  /** None of its networks has a way out. */
  internal: boolean;
  /** Its networks keep their members apart. */
  isolating: boolean;
  /** Other hosts have a route to its own address, as they have to a pod's. */
  routed: boolean;
  /** Why other hosts can call a port that is published on the host's loopback, if they can. */
  loopbackLeak?: string | undefined;
  /** The engine's own name servers, which only pass a query on. */
  resolvers: string[];
  /** Where they pass it, if not to the host's name servers. */
  upstreams: string[];
  openings: Opening[];
  /** Those that the image or the configuration declares. */
  ports: Ports[];
  /** Whatever runs on its networks now, without the containers of any run of ours. The engine may not tell of `all`. */
  peers(): Promise<{ found: Peer[]; all: boolean }>;
  /** What policies of other kinds than the engine's own open to chosen sources, and those of which that is not known. */
  furtherOpenings?(): Promise<{ openings: Opening[]; unknown: string[] }>;
  /** The host's addresses on which the engine has published the ports of that launch. */
  boundTo?(tag: string): Promise<string[]>;
}
