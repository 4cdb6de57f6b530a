-- Leases a batch of the backlog. It stays there until history_done.lua, so a worker may die with it.
--
-- ARGV[3]  the most matches to take
-- Answer   {match id and record, in turn; audit entries}
--! include backlog
--! keys matches

local MOST_BYTES, AUDIT_ENTRIES = 1000000, '50'

local taken, bytes, lease_end = {}, 0, int(now_ms + ARCHIVE_LEASE_MS)
for _, id in ipairs(ARGV[3] ~= '0' and due_for_archive(ARGV[3]) or {}) do
  local record = get(K.matches, id)
  score(K.unarchived, id, record and lease_end)
  if record then
    taken[#taken + 1] = id
    taken[#taken + 1] = record
    bytes = bytes + #record
    if bytes > MOST_BYTES then break end
  end
end
return finish({taken, unarchived_audit(AUDIT_ENTRIES)})
