-- With a history, records each lasting change in the step that makes it. Workers move the journal to the
-- ledger. An entry is lines: `time cause detail` with tabs between, then for each change its place, name,
-- old value and new value (history/entries.py).
--! keys journal

local journal_entries, journal_entry, journaling = {}, nil, nil

local function has_history()
  if journaling == nil then journaling = call('HEXISTS', K.meta, 'history') == 1 end
  return journaling
end

-- The changes from here on are one step. An audit entry among them gives the cause instead.
local function begin_step(cause, detail)
  journal_entry = has_history() and {now_text .. '\t' .. cause .. '\t' .. detail}
  if journal_entry then journal_entries[#journal_entries + 1] = journal_entry end
end

local function current_step()
  if journal_entry == nil then begin_step('other', '') end
  return journal_entry
end

local function journal_in(entry, where, name, old, new)
  local n = #entry
  entry[n + 1], entry[n + 2], entry[n + 3], entry[n + 4] = where, name, old or '', new or ''
end

local function journal(where, name, old, new)
  if old ~= new and current_step() then journal_in(journal_entry, where, name, old, new) end
end

closers[#closers + 1] = function()
  return journal_entries[1] and function()
    local texts = {}
    for _, entry in ipairs(journal_entries) do
      if entry[2] then texts[#texts + 1] = concat(entry, '\n') end
    end
    if texts[1] then despite_maxmemory() end
    bulk('RPUSH', K.journal, texts)
  end
end
