-- Takes archived matches off the backlog, unless they have changed since they were read.
--
-- ARGV[3]  JSON: match id to the revision that was archived
-- ARGV[4]  the id of the last audit entry that was archived, or empty
--! keys unarchived overdue ended_matches matches

for id, revision in pairs(cjson.decode(ARGV[3])) do
  if match(get(K.matches, id) or '', '^[^\n]*') == revision then
    score(K.unarchived, id, false)
    local ended = call('ZSCORE', K.overdue, id)
    if ended then
      score(K.overdue, id, false)
      score(K.ended_matches, id, ended)
    end
  end
end
-- A slow worker may move this back, which only repeats a little work.
if ARGV[4] ~= '' then put(K.meta, 'history_audit', ARGV[4]) end
return finish(1)
