-- Leases a batch of the backlog. It stays there until history_done.lua, so a worker may die with it.
--
-- ARGV[3]  the most matches to take
-- ARGV[4]  with matches, the identity of the caller's database
-- Answer   {match id and record, in turn; audit entries}, or `unclaimed` if that database is not the realm's
--! include backlog
--! keys matches

local MOST_BYTES, AUDIT_ENTRIES = 1000000, '50'

if ARGV[4] and ARGV[4] ~= get(K.meta, 'history_identity') then return finish('unclaimed') end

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
