-- What the history has yet to get: the journal, and the final matches in `unarchived`, by when a worker
-- should take them though no entry names them. `overdue` has those of them that are past retention, which
-- have left `ended_matches`.
--! include lease finals
--! keys journal unarchived overdue

local function due_for_archive(most)
  local ids = call('ZRANGE', K.unarchived, '-inf', now_text, 'BYSCORE', 'LIMIT', '0', most)
  if ids[1] then return ids end
  -- Later than any lease: from a clock that has since been put back.
  return call('ZRANGE', K.unarchived, int(now_ms + 2 * HISTORY_LEASE_MS), '+inf', 'BYSCORE', 'LIMIT', '0', most)
end

-- The ledger takes entries in order, so a second worker could only repeat the first one's work.
local function is_free_for(token)
  local holder, end_text = match(get(K.meta, 'archiver') or '', '^(%S+) (%d+)')
  return holder == token or not is_leased(end_text)
end

local function is_owed()
  return call('EXISTS', K.journal) == 1 or due_for_archive('1')[1] or call('LLEN', K.finals) > first_unarchived_final()
end
