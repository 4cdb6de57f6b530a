-- Claims the tickets of planned matches: each match whole, or not at all.
--
-- ARGV[3]  JSON: disjoint matches of one pool (store/planning/proposals.py); a backfill has the change to its parent
-- ARGV[4…] their documents
-- Answer   how many were lost because a ticket or the parent had changed
-- Events   match.<status>, and the parent's
--! include changes seating

local planned, ids, direct_ids = cjson.decode(ARGV[3]), {}, {}
for _, m in ipairs(planned) do
  local wanted = m.direct and direct_ids or ids
  local n = #wanted
  for i = 1, #m.tickets do wanted[n + i] = m.tickets[i] end
end
load_tickets(ids)
local records, offset = fetch(K.tickets, direct_ids), 0

local function claim(m, document)
  if m.direct then
    offset = offset + #m.tickets
    return found_ready(m, document, records, offset - #m.tickets)
  end
  local group = {}
  for i = 1, #m.tickets do
    local t = tickets[m.tickets[i]]
    if m.pool then t = filing_in(t, m.pool) end
    -- An id can come back after retention, with other content but never the same seq.
    if not available(t) or tonumber(t.seq, 16) ~= m.seqs[i] then return false end
    -- A repeat after a lost reply: the match was made, and has given its tickets back since.
    if t.requeues ~= '' and get(K.matches, m.id) then return nil end
    group[i] = t
  end
  if m.parent and obstacle(m.parent) then return false end
  found(m.id, m.status, document, m.books, m.due, group, m.kind, m.pace_ms, m.assignment)
  if m.parent then apply_change(m.parent) end
  return true
end

local lost = 0
for number, m in ipairs(planned) do
  if claim(m, ARGV[3 + number]) then
    if m.opening then
      score(K.openings, m.opening .. '\t' .. m.id, '0')
      mark(m.opening, now_ms)
    end
    if m.recent then remember(m.recent) end
    for field, by in pairs(m.counts or NONE) do count(field, by) end
    count('/commits', 1)
  elseif not get(K.matches, m.id) then
    lost = lost + 1
  end
end
count('/conflicts', lost)
return finish(lost)
