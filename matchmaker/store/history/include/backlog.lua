-- What the history has yet to get. `unarchived` has final matches by when a worker should next take them.
-- `overdue` has those of them that are past retention, which have left `ended_matches`.
--! keys unarchived overdue audit

local ARCHIVE_LEASE_MS = 10000

local function due_for_archive(most)
  local ids = call('ZRANGE', K.unarchived, '-inf', now_text, 'BYSCORE', 'LIMIT', '0', most)
  if ids[1] then return ids end
  -- Later than any lease: from a clock that has since been put back.
  return call('ZRANGE', K.unarchived, int(now_ms + 2 * ARCHIVE_LEASE_MS), '+inf', 'BYSCORE', 'LIMIT', '0', most)
end

local function unarchived_audit(most)
  return call('XRANGE', K.audit, '(' .. (get(K.meta, 'history_audit') or '0'), '+', 'COUNT', most)
end
