-- Starts keeping a backlog for the history, and adds a page of the matches that had already ended.
-- The `history` field of `meta` is the scan's cursor, and then `on`.
--
-- Answer   1 when the scan is complete, else 0
--! keys unarchived ended_matches

local cursor = get(K.meta, 'history') or '0'
if cursor == 'on' then return finish(1) end
local page = call('ZSCAN', K.ended_matches, cursor, 'COUNT', '1000')
for i = 1, #page[2], 2 do score(K.unarchived, page[2][i], now_text) end
put(K.meta, 'history', page[1] == '0' and 'on' or page[1])
return finish(page[1] == '0' and 1 or 0)
