// The shapes of what the server sends. Addresses are hexadecimal strings.

/**
 * @typedef {{file: string, line: number}} Place
 * @typedef {{message: string, place: Place | null, moment: number | null}} Note
 * @typedef {Note & {code: string, severity: string, tip: string, calls: string, notes: Note[]}} Diagnostic
 * @typedef {[kind: string, text: string]} Token
 * @typedef {{path: string, name: string, lines: Token[][], code: number[]}} SourceFile
 * @typedef {{address: string, size: number, value: string, mark: string, pointer: boolean}} Cell
 * @typedef {{id: string, name: string, offset: string, role: string, cell?: Cell | null, array?: Area, isDamaged?: boolean}} Member
 * @typedef {{address: string, place: Place | null}} Target
 * @typedef {{function: string, place: Place | null, returnsTo: Place | null, slots: Member[], damage: Note[]}} Frame
 * @typedef {{number: number, depth: number, call: string, place: Place | null, start: number, result: string | null, end: number | null, notes: string, isRunning: boolean, isAhead: boolean}} CallRow Without a place, it stands for calls that are left out.
 * @typedef {{stream: string, offset: number, text: string}} Piece
 * @typedef {{what: string, old: string, new: string}} Change
 * @typedef {{setting: string, name: string, width: number, height: number, unitWidth: number, unitHeight: number, base: string}} Display
 * @typedef {{display: Display | null, canDraw: boolean, usesKeyboard: boolean, isPaced: boolean}} Devices
 * @typedef {{columns: number, rows: number, rgb: string}} Screen Three bytes a unit, in Base64.
 * @typedef {{text: string, refused: number | null}} Notice With the serial of the command that it refuses.
 * @typedef {{name: string, set: boolean, changed: boolean}} Flag
 */

/**
 * @typedef {object} Program
 * @property {string} name
 * @property {string} machine
 * @property {SourceFile[]} files
 * @property {Diagnostic[]} findings
 * @property {Diagnostic[]} errors Why the last save did not build.
 */

/**
 * @typedef {object} Register
 * @property {string} id
 * @property {string} name The user's name for it.
 * @property {string} home The machine's name for it.
 * @property {string} signed
 * @property {string} hex
 * @property {string} char
 * @property {string | null} pointer
 * @property {boolean} changed
 * @property {boolean} used
 */

/**
 * @typedef {object} Area A label's data, a block of the heap, or an array among the members of a block or a frame.
 * @property {string} id
 * @property {string} name
 * @property {string} address
 * @property {number} size In bytes.
 * @property {string} type It is "fields" for a structure that is shown as one.
 * @property {boolean} hasFields
 * @property {Member[]} [fields]
 * @property {boolean} [isFreed]
 * @property {Place | null} [freedAt]
 * @property {number} columns The elements in a row, or 0 if it has no rows.
 * @property {number} pageLength
 * @property {number} length In elements.
 * @property {number} first The index of the first of `cells`.
 * @property {number} end The index after their last.
 * @property {Cell[]} cells One of text is a character, which may be several elements.
 * @property {Place | null} place
 */

/**
 * @typedef {object} Slider
 * @property {"step" | "moment"} unit Of its positions. Moments serve until the steps have been counted.
 * @property {number} first
 * @property {number} now
 * @property {number} last
 * @property {boolean} isWhole Whether `last` has stopped growing.
 * @property {Record<string, number>} marks The position of each moment that has a problem.
 */

/**
 * @typedef {object} State
 * @property {number} serial The latest command that this answers.
 * @property {"paused" | "running" | "waiting" | "ended" | "crashed" | "stuck"} status
 * @property {number | null} exitStatus
 * @property {number} build How many there have been.
 * @property {number} moment
 * @property {boolean} isAtStart
 * @property {number | null} step How many have been taken, once they have been counted.
 * @property {Slider} slider
 * @property {{rows: CallRow[], count: number, isWhole: boolean} | null} calls
 * @property {Place | null} place
 * @property {Place[]} macros
 * @property {"taken" | "not taken" | "skipped" | null} verdict What will come of the current line's condition.
 * @property {boolean} atBreakpoint
 * @property {{place: Place | null, changes: Change[]} | null} previous
 * @property {Place[]} breakpoints
 * @property {Record<string, Record<string, number>> | null} counts By file, then line.
 * @property {Register[]} registers
 * @property {Flag[]} flags
 * @property {Area[]} data
 * @property {Area[]} heap
 * @property {number} hiddenAreas
 * @property {string} query What the names of the areas must hold.
 * @property {Target | null} target Where a pointer has just led.
 * @property {{sentence: string, sources: {name: string, where: object}[]} | null} why
 * @property {Frame[]} frames
 * @property {number} firstFrame Its level; the newest call has 0.
 * @property {boolean} hasOlderFrames
 * @property {{hidden: number, pieces: Piece[]}} console
 * @property {string[][]} setAside Lists of answers that a change took out of the run, the newest first.
 * @property {Devices} devices
 * @property {Diagnostic[]} problems
 */

export {};
