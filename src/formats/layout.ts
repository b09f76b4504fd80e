// Colour and line breaks for a terminal. All text passes through here, and is escaped on the way.
import { guardLine, plain, plainLines } from '../base/escape.ts';

export interface TerminalOptions {
  color: boolean;
  width: number;
  /** Lists every check, with all that it saw. */
  verbose?: boolean | undefined;
}

const STYLES = { bold: '1', dim: '2', green: '32', red: '1;31', yellow: '1;33', cyan: '36' } as const;
export type Style = keyof typeof STYLES;

/** Text in a style, padded to `width` if it has one. */
export interface Cell {
  text: string;
  style?: Style | undefined;
  width?: number;
}

/** Text keeps at least this many columns, however narrow the terminal or wide what stands before it. */
const LEAST_ROOM = 24;

export const indent = (width: number): Cell => ({ text: '', width });

export class Layout {
  private readonly color: boolean;
  private readonly width: number;

  constructor({ color, width }: TerminalOptions) {
    this.color = color;
    this.width = width > 0 ? width : 100;
  }

  line(...cells: Cell[]): string {
    return cells
      .map(({ text, style, width = 0 }) => {
        const shown = plain(text);
        return this.paint(shown, style) + ' '.repeat(Math.max(0, width - shown.length));
      })
      .join('');
  }

  /** One line, cut to fit. */
  clipped(lead: Cell[], { text, style }: Cell): string {
    const room = this.room(widthOf(lead));
    const shown = plain(text);
    const cut = shown.length > room ? `${shown.slice(0, room - 3).replace(/[\ud800-\udbff]$/, '')}...` : shown;
    return (this.line(...lead) + this.paint(cut, style)).trimEnd();
  }

  /** Broken between words only, so that a path or a flag can be copied whole. Later lines start at column `hang`. */
  wrapped(lead: Cell[], { text, style }: Cell, hang = widthOf(lead)): string[] {
    const rows: string[] = [];
    for (const paragraph of plainLines(text)) {
      const margin = /^ {0,16}/.exec(paragraph)?.[0] ?? '';
      let row = '';
      for (const word of paragraph.match(/ *[^ ]+| +/g) ?? []) {
        const room = this.room(rows.length === 0 ? widthOf(lead) : hang);
        if (row === '' || row.length + word.length <= room) {
          row += word;
        } else {
          rows.push(row);
          row = margin + word.trimStart();
        }
      }
      rows.push(row);
    }
    return rows.map((row, index) =>
      ((index === 0 ? this.line(...lead) : ' '.repeat(hang)) + this.paint(guardLine(row), style)).trimEnd(),
    );
  }

  fits(lead: Cell[], text: string): boolean {
    return widthOf(lead) + text.length < this.width;
  }

  bullets(entries: string[]): string[] {
    return entries.flatMap((text) => this.wrapped([{ text: '  - ', style: 'dim' }], { text }));
  }

  private room(used: number): number {
    return Math.max(LEAST_ROOM, this.width - used);
  }

  private paint(text: string, style: Style | undefined): string {
    return this.color && style && text ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
  }
}

function widthOf(cells: Cell[]): number {
  return cells.reduce((total, { text, width = 0 }) => total + Math.max(width, plain(text).length), 0);
}
