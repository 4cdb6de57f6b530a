-- Notes that must outlive Redis. The ledger files one under the last part of its name, a player's id as a
-- rule, and has its deadline before its value.
--! include journal notes

local LASTING_NOTES = {offences = true, quit = true, key = true}

local function journal_note(name, old, new)
  local kind, last = match(name, '^(.*)\t([^\t]*)$')
  journal('notes:' .. kind, last, old, new)
end

local function dated_note(name)
  local value = get(K.notes, name)
  return value and int(pending(zsets, K.note_deadlines)[name] or call('ZSCORE', K.note_deadlines, name) or 0)
    .. '\t' .. value
end

local function lasting_note(name, value, until_text)
  if has_history() then journal_note(name, dated_note(name), value and until_text .. '\t' .. value) end
  note(name, value, until_text)
end
