// What the editor offers to the debugger in live/, whose `startLive(editor)` is called once if a world runs.

/**
 * A node of the page's trees. Treat it as opaque: it keeps its identity through edits, undo and saves.
 * @typedef {import('./protocol.js').Element} Node
 */

/**
 * The page's node for each of a revision's that it has, and whether the two trees are the same.
 * @typedef {{revision: number, same: boolean, nodes: (Node | undefined)[]}} Alignment
 */

/**
 * What a node shows of the running world. Whatever is left out is not drawn.
 * @typedef {object} Decoration
 * @property {import('./protocol.js').Status} [status] For the watched agent.
 * @property {boolean} [fresh] Whether that status is from the step shown. An older one is drawn fainter.
 * @property {number} [inside] How many agents are running in it.
 * @property {number} [share] That, as a part of the population, from 0 to 1.
 * @property {number} [successes]
 * @property {number} [failures]
 * @property {boolean | 'agent' | 'any'} [breakpoint] For `agent` it is a ring, and otherwise a dot.
 * @property {boolean} [stopped] Whether its breakpoint has paused the world.
 */

/**
 * @typedef {object} NodeAction
 * @property {string | ((node: Node) => string | null)} label Null leaves it out of that node's menu.
 * @property {string} [key] Such as `b`, `F9` or `Shift+B`. It runs the action on the selected node.
 * @property {(node: Node) => void} run
 */

/**
 * @typedef {object} Editor
 * @property {(name: string, body: object) => Promise<any>} call A call of the protocol. It throws a `Refusal`, whose
 *   `status` is 0 if the connection is lost, which the editor shows.
 * @property {number} kind The index of the kind of character that is shown.
 * @property {string[]} kinds The names of all.
 * @property {(kind: number) => void} switchKind
 * @property {(text: string) => void} notify Shows a passing message.
 * @property {HTMLElement} toolbar An empty group in the toolbar.
 * @property {(title: string) => HTMLElement} sidePanel Adds a tab to the side panel. It is `hidden` while another is shown.
 * @property {(title: string) => void} showPanel Brings that tab to the front.
 * @property {HTMLElement} dock An empty strip below the canvas.
 * @property {() => Promise<Alignment>} align With the tree that runs now.
 * @property {(node: Node) => boolean} has Whether it is in the files, and not deleted.
 * @property {() => boolean} isDirty
 * @property {() => boolean} isTyping
 * @property {() => Node[]} callPath The `SubTree` nodes through which the shown tree was opened, outermost first.
 * @property {() => Node | null} selected
 * @property {(path: (Node | undefined)[]) => void} reveal Opens the `SubTree` nodes of a path in turn, and selects its last.
 * @property {(event: 'select' | 'view' | 'saved' | 'kind' | 'change' | 'replace', listener: () => void) => void} on `view`
 *   is for another tree or call path, and `replace` for files whose nodes are all new.
 * @property {(decoration: (node: Node) => Decoration | null) => void} decorate Repaints. The function is kept, and asked
 *   about each node in sight whenever the canvas is drawn.
 * @property {(action: NodeAction) => void} addNodeAction Adds to the menu of a node, and to the list of keys.
 * @property {(command: {label: string, key: string, run: () => void}) => void} addKey A key that needs no node. Plain
 *   letters are the palette's unless they are taken here.
 */

export {};
