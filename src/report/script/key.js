// Looks a typed word up as `wordkin inspect` does. A browser test compares the two.

const PLACEHOLDERS = data.placeholders.map(([name, pattern]) => ({
  name,
  pattern: new RegExp(pattern, "u"),
}));

const ATTACHMENTS = new Set(data.attachments);

function lowerCase(word) {
  const lowered = word.toLowerCase();
  return (data.provenance.key.plain_i ? lowered.replaceAll("i\u0307", "i") : lowered).normalize("NFC");
}

// A key less its tag or morphology.
function withoutAttachment(key) {
  const mark = key.lastIndexOf("_");
  return mark > 0 && ATTACHMENTS.has(key.slice(mark)) ? key.slice(0, mark) : key;
}

function keyOf(typed) {
  const bare = withoutAttachment(typed);
  const attachment = typed.slice(bare.length);
  const word = bare.normalize("NFC");
  const placeholder = PLACEHOLDERS.find(({ pattern }) => pattern.test(word));
  if (placeholder) return placeholder.name + attachment;
  return (data.provenance.key.lowercase ? lowerCase(word) : word) + attachment;
}

// A word given without its tag or morphology stands for all that the table has of it.
function lookUp(key) {
  const entry = findEntry(key);
  if (entry) return [entry];
  if (!ATTACHMENTS.size) return [];
  return entriesBeginning(`${key}_`).filter(({ word }) => withoutAttachment(word) === key);
}
