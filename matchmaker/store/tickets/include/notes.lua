-- Small facts that lapse: join times, quit penalties and recent waits. Hash fields cannot expire before
-- Redis 7.4, so a sorted set has their deadlines, and each reader checks the times in the value itself.
--! keys notes note_deadlines

local function note(name, value, until_text)
  put(K.notes, name, value)
  score(K.note_deadlines, name, until_text)
end
