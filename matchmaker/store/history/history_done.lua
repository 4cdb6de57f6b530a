-- Takes archived entries off the journal, and matches off the backlog unless they have changed since.
--
-- ARGV[3]  the ledger's position after the batch
-- ARGV[4]  the batch's last entry, or empty
-- ARGV[5]  JSON: match id to the revision that was archived
-- ARGV[6]  how many entries of `finals` have now been archived
-- ARGV[7]  the last of them, or empty
-- ARGV[8]  the token of the caller's lease, or empty
--! include finals
--! keys journal unarchived overdue ended_matches matches

local position = get(K.meta, 'ledger')
if not position then return finish(0) end
local archived = match(ARGV[3], '^%d+') - match(position, '^%d+')
-- Redis may have gone back to a snapshot meanwhile, and given these numbers to other entries.
if archived > 0 and call('LINDEX', K.journal, int(archived - 1)) ~= ARGV[4] then return finish(0) end

local first, removed = first_unarchived_final()
local last = ARGV[6] - removed - 1
if last >= first and call('LINDEX', K.finals, int(last)) == ARGV[7] then put(K.meta, 'finals_archived', ARGV[6]) end

local revisions, ids = cjson.decode(ARGV[5]), {}
for id in pairs(revisions) do ids[#ids + 1] = id end
local any_overdue = call('EXISTS', K.overdue) == 1
for i, record in ipairs(fetch(K.matches, ids)) do
  local id = ids[i]
  if match(record or '', '^[^\n]*') == revisions[id] then
    score(K.unarchived, id, false)
    local ended = any_overdue and call('ZSCORE', K.overdue, id)
    if ended then
      score(K.overdue, id, false)
      score(K.ended_matches, id, ended)
    end
  end
end
if match(get(K.meta, 'archiver') or '', '^%S+') == ARGV[8] then put(K.meta, 'archiver', false) end
if archived > 0 then put(K.meta, 'ledger', ARGV[3]) end
local reply = finish(1)
if archived > 0 then call('LTRIM', K.journal, int(archived), '-1') end
return reply
