// What the editor offers after a dot, or in the quotes of a key. It comes from completion.py.

const AFTER_DOT = /(?:(?<![\w.])([A-Za-z_]\w*)|[\])]|\.[A-Za-z_]\w*)\.\w*$/;
const IN_KEY = /(\w*)((?:\[[^[\]]*\])*)\[\s*["']\w*$/;

const offers = (words, meta = "") => words.map((value) => ({ value, meta }));
const everyKey = (tree) =>
  Object.entries(tree).flatMap(([key, inner]) => [key, ...everyKey(inner)]);

/** An Ace completer. A value whose class it cannot tell is offered the members of each class. */
export function completerFor({ method, argument, names, others, keys }) {
  function afterDot(name, code) {
    if (Object.hasOwn(names, name)) return offers(names[name]);
    if (name && new RegExp(`^\\s*import\\b.*\\b${name}\\b`, "m").test(code)) return [];
    return Object.entries(others).flatMap(([kind, members]) => offers(members, kind));
  }

  function inKey(name, subscripts) {
    if (name !== argument) return offers([...new Set(everyKey(keys))]);
    const path = [...subscripts.matchAll(/["'](\w+)["']/g)];
    return offers(Object.keys(path.reduce((tree, [, key]) => tree[key] ?? {}, keys)));
  }

  return {
    triggerCharacters: [".", '"', "'"],
    getCompletions(_editor, session, { row, column }, _prefix, offer) {
      const [before, code] = [session.getLine(row).slice(0, column), session.getValue()];
      // A student may give the method's argument any name.
      const ownName = code.match(`def ${method}\\((?:self,\\s*)?(?!self\\b)(\\w+)`)?.[1];
      const usual = (name = "") => (name === ownName ? argument : name);
      const [dot, key] = [before.match(AFTER_DOT), before.match(IN_KEY)];
      const kind = session.getTokenAt(row, column)?.type ?? "";
      if (kind.includes("comment")) offer(null, []);
      else if (key?.[1] || key?.[2]) offer(null, inKey(usual(key[1]), key[2]));
      else offer(null, dot && !kind.includes("string") ? afterDot(usual(dot[1]), code) : []);
    },
  };
}
