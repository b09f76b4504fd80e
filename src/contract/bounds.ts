// Limits on a contract's size, far above real use, so that a hostile one is refused quickly.
export const MOST_BYTES = 1024 * 1024;
export const MOST_DEPTH = 32;
export const MOST_VALUES = 20_000;

export const TOO_DEEP = `nested more than ${MOST_DEPTH} levels deep`;
export const TOO_MANY = 'holds more than 20,000 values, with every alias expanded';
const TOO_LARGE = 'larger than 1 MiB, the limit for a contract';

/** Counts values as they are copied out of a document, where an alias or a cycle may repeat them without end. */
export function createMeter(refuse: (message: string) => never): (depth: number, scalar?: unknown) => void {
  let values = 0;
  let characters = 0;
  return (depth, scalar) => {
    if (typeof scalar === 'string') characters += scalar.length;
    if (depth > MOST_DEPTH) refuse(TOO_DEEP);
    if (++values > MOST_VALUES) refuse(TOO_MANY);
    if (characters > MOST_BYTES) refuse(`${TOO_LARGE}, with every alias expanded`);
  };
}
