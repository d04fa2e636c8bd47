// What the page and the server say to each other. Calls and keys may be added, but not changed: see
// docs/compatibility.md.
//
// The page is at `/TOKEN/`. Each call is `POST /TOKEN/api/NAME` with a JSON body, and gives JSON. A refusal has a
// status of 4xx and the body `{error: string}`. The server keeps no edits: the page sends its files whole.

/**
 * An element of a file, as the file has it. Comments, text and layout stay on the server.
 * @typedef {object} Element
 * @property {number | null} key Its place, depth first, among the elements of its base; null if it is new. A copy may
 *   repeat a key.
 * @property {string} [from] In a draft, the version of its base, if that is not its file's.
 * @property {string} tag
 * @property {[string, string][]} attributes
 * @property {Element[]} children
 * @property {string} [comment] The comments just before it. It is only shown; the server ignores it.
 * @property {string[]} [source] The text before it, its opening tag, the text before and after its children, its closing
 *   tag, and the text after it. The server ignores it.
 * @property {[string, [string, string][]]} [read] Only in the page: its tag and attributes as `source` has them.
 */

/**
 * @typedef {object} TreeFile
 * @property {number} id Names it in calls. The opened file is 0, and its includes follow.
 * @property {string} name
 * @property {string} version Names the bytes that its keys refer to.
 * @property {string} bytes Those, in Base64.
 * @property {number | null} format 3 or 4: the version of the format that it is read as.
 * @property {Element} root
 */

/** @typedef {[number, number]} Place A file's id, and a place, depth first, among its elements in the draft. */

/**
 * @typedef {object} Port
 * @property {string} name
 * @property {'input' | 'output' | 'inout'} direction
 * @property {string} type Such as `f32`; empty if any will do.
 * @property {'value' | 'expression' | 'name'} form A constant or `{variable}`; code; or a variable's bare name.
 * @property {boolean} computed Whether a `value` may also be an expression.
 * @property {boolean} fixed Whether a `value` must be a constant.
 * @property {string | null} default
 * @property {string[]} choices The only words that it takes, if there are such.
 * @property {string} description
 */

/**
 * @typedef {object} Model A type of node.
 * @property {string} id
 * @property {'action' | 'condition' | 'decorator' | 'composite' | 'subtree'} kind
 * @property {'builtin' | 'animation' | 'host' | 'file'} origin
 * @property {string} description
 * @property {Port[]} ports
 */

/** @typedef {{name: string, type: string, scope: 'agent' | 'team' | 'global'}} Variable */

/**
 * `open`: `{kind}` gives this. `kind` is an index into `kinds`, and 0 where no world runs.
 * @typedef {object} Opened
 * @property {boolean} live Whether a world runs.
 * @property {string} identity The same in each run on the same files.
 * @property {string[]} kinds The kinds of character that have a tree to show; one name where no world runs.
 * @property {boolean} onDisk If not, saving only reloads the world, and the page offers a download.
 * @property {TreeFile[]} files
 * @property {Model[]} models All but the subtrees, which the page finds in the files.
 * @property {Variable[]} hostVariables Those that no file declares.
 * @property {string[]} constants
 * @property {string[]} types What a variable may be.
 * @property {string[]} conditions The attributes of pre- and post-conditions, such as `_skipIf`.
 * @property {string[]} aborts The values of `_abort`.
 */

/**
 * `versions`: `{kind}` gives `{versions, error}`: each file's version now, and why one on disk cannot be read, or null.
 */

/**
 * All the files, as they are in the page.
 * @typedef {object} Draft
 * @property {number} kind
 * @property {DraftFile[]} files
 * @property {Record<string, string>} [bases] For `save` and `text`, the `bytes` of bases that the server may have forgotten.
 * @property {boolean} [overwrite] For `save`, whether to replace what has changed on disk.
 */

/**
 * @typedef {object} DraftFile
 * @property {number} id
 * @property {string} version What the page takes to be on disk.
 * @property {string} [base] The version that its keys refer to; by default `version`.
 * @property {number | null} [format] The one to keep; by default that of the file on disk.
 * @property {boolean} [pristine] It is its base, which then is not needed.
 * @property {Element} root
 */

/**
 * `check`: a `Draft` gives this. `bindings` are the ports with no attribute that are bound by name.
 * @typedef {{problems: Problem[], bindings: [Place, string][]}} Checked
 */

/**
 * @typedef {object} Problem
 * @property {'error' | 'warning'} severity
 * @property {string} message
 * @property {number} file
 * @property {number | null} element Its place, depth first, among the elements of that file in the draft.
 */

/**
 * `expression`: `{code}` gives `{error: ExpressionError | null}`. It checks syntax alone; `check` finds the rest.
 * @typedef {{message: string, start: number, end: number}} ExpressionError The span is in UTF-16 code units.
 */

/**
 * `rename`: a `Draft` with `from` and `to` gives `{changes: Change[]}`: the variable's declaration and all its uses.
 * With `tree`, they are the uses within that subtree of a variable of its own.
 * @typedef {{file: number, element: number, attribute: string, value: string}} Change
 */

/**
 * `uses`: a `Draft` with `from` gives `{uses: Place[]}`: the elements that use that variable.
 */

/**
 * `save`: a `Draft` gives this, with the files as they now are. Those that it has not edited are `untouched`. An edited one
 * that has changed on disk gives 409, and nothing is written. Errors do not stop a save, but a running world then keeps
 * its old tree.
 * @typedef {{files: TreeFile[], problems: Problem[], reloaded: boolean, untouched: number[]}} Saved
 */

/**
 * `text`: a `Draft` with `file` gives `{name, text}`, which is what saving would write.
 */

// The calls below exist only while a world runs. A `Handle` is a character's bits in decimal, and a node is an index
// into `LiveTree.nodes`.

/** @typedef {string} Handle */
/** @typedef {'idle' | 'running' | 'success' | 'failure' | 'skipped'} Status */

/**
 * `tree`: `{kind}` gives the tree that runs, with its subtrees in place, and the skeleton.
 * @typedef {object} LiveTree
 * @property {number} revision Rises with each reload.
 * @property {LiveNode[]} nodes Depth first.
 * @property {(number | null)[]} jointParents
 */

/**
 * `align`: a `Draft` gives its element, or null, for each node that runs, and whether it describes just that tree.
 * @typedef {{revision: number, same: boolean, elements: (Place | null)[]}} Aligned
 */

/**
 * @typedef {object} LiveNode
 * @property {number} id It keeps this from revision to revision.
 * @property {string} type
 * @property {string} name
 * @property {number | null} parent
 * @property {string} tree The ID of the tree whose element it is.
 * @property {number} position Its place, depth first, among that tree's own nodes.
 * @property {number | null} call The nearest `SubTree` node above it.
 */

/**
 * `live`: this gives the host's next `Frame`, or null if none comes in 4 s. The page asks about 15 times a second, and the
 * host stops looking, and lifts breakpoints and the pause, some seconds after it last did.
 * @typedef {object} Interest
 * @property {number} kind
 * @property {Handle | null} agent
 * @property {number | null} listed The node whose agents to list.
 * @property {boolean} map
 * @property {string | null} level The `content` of the level that the page has.
 * @property {number} since Only the watched agent's ticks after this step are sent.
 */

/**
 * @typedef {object} Frame
 * @property {number} kind
 * @property {number} revision Of the tree that its nodes refer to.
 * @property {number} step
 * @property {boolean} paused
 * @property {number} population
 * @property {{inside: number[], successes: number[], failures: number[]}} nodes For each: the agents that are running in
 *   it now, and how often it has ended each way since the counts were cleared.
 * @property {{node: number, agent: Handle | null}[]} breakpoints `agent` is null for any agent.
 * @property {{node: number, agent: Handle} | null} stoppedAt The breakpoint that paused the world.
 * @property {{kind: number, revision: number, node: number, count: number, agents: Handle[]}[]} hits All that did, in any
 *   kind, each with its first 200 agents.
 * @property {number} held How many agents of any kind the page has paused.
 * @property {{node: number, count: number, agents: Handle[]} | null} listed At most the first 200.
 * @property {CrowdMap | null} map
 * @property {boolean} hasLevel
 * @property {LevelMap | null} level It comes with the map, unless the page has it.
 * @property {Journey | null} journey That of the watched agent, if it moves by orders.
 * @property {Watched | null} watched Null too if that agent has gone.
 * @property {Watched | null} departed Its last ticks, if it has.
 * @property {string | null} notice Why the latest command or reload was refused.
 */

/**
 * Columns of little-endian numbers in Base64, with an entry for each agent, or for an even sample of 20,000.
 * @typedef {object} CrowdMap
 * @property {string} handles `u64`.
 * @property {string} places `f32` x and z.
 * @property {string} actions `u16`: the first running leaf, or 65535.
 */

/**
 * Segments are `f32` x and z of both ends, in Base64.
 * @typedef {object} LevelMap
 * @property {string} content It changes with the obstacles and links.
 * @property {[number, number, number, number]} bounds The least x and z, and the greatest.
 * @property {string} walls All, or an even sample of 200,000.
 * @property {string} links
 */

/**
 * @typedef {object} Journey
 * @property {string} status
 * @property {[number, number] | null} goal x and z.
 * @property {[number, number][]} route From where the agent is, as far as it knows its way.
 */

/**
 * @typedef {object} Watched
 * @property {Handle} agent
 * @property {string} label Its handle as the library prints it.
 * @property {boolean} paused
 * @property {(Variable & {editable: boolean})[]} variables
 * @property {Tick[]} ticks Oldest first; the last is always the present. The host keeps 600.
 */

/**
 * @typedef {object} Tick
 * @property {number} step
 * @property {boolean} edited It is the present after a change since the tick of its step, which comes before it.
 * @property {string} statuses A letter for each node: `.`, `r`, `s`, `f` or `k`, in capitals if it was ticked in this step.
 * @property {(string | null)[]} values For each variable, as an expression would write it; null if it is unset.
 * @property {number[]} joints x, y and z of each joint in the world.
 * @property {Layer[]} layers From the base up.
 */

/**
 * @typedef {object} Layer
 * @property {string} name
 * @property {string | null} state That of its state machine.
 * @property {number} weight
 * @property {{clip: string, weight: number, time: number, mix: [string, number][]}[]} players `mix` has the clips of a blend space.
 */

/**
 * `command`: this gives `{}` at once, and the host applies it between steps. With `agent` null it is for all, of every kind.
 * @typedef {{kind: number} & (
 *   {name: 'pause' | 'resume' | 'step' | 'reset', agent: Handle | null} |
 *   {name: 'set', agent: Handle, variable: string, value: string} |
 *   {name: 'break', node: number, revision: number, agent: Handle | null, on: boolean} |
 *   {name: 'clear counts'}
 * )} Command
 */

export {};
