-- Claims the tickets of planned matches: each match whole, or not at all.
--
-- ARGV[3]  JSON: a list of matches (store/proposals.py); a backfill has the change to its parent
-- Answer   how many were lost because a ticket or the parent had changed
-- Events   match.<status>, and the parent's
--! include changes

local planned, ids = cjson.decode(ARGV[3]), {}
for _, m in ipairs(planned) do
  for i = 1, #m.tickets do ids[#ids + 1] = m.tickets[i] end
end
load_tickets(ids)

local function claim(m)
  local group = {}
  for i = 1, #m.tickets do
    local t = tickets[m.tickets[i]]
    -- An id can come back after retention, with other content but never the same seq.
    if not available(t) or tonumber(t.seq, 16) ~= m.seqs[i] then return nil end
    group[i] = t
  end
  return not (m.parent and obstacle(m.parent)) and group
end

local lost = 0
for _, m in ipairs(planned) do
  local group = claim(m)
  if group then
    found(m.id, m.status, m.document, m.ledger, m.due, group, m.kind, m.pace_ms, m.assignment)
    if m.parent then apply_change(m.parent) end
    if m.opening then
      score(K.openings, m.opening .. '\t' .. m.id, '0')
      mark(m.opening, now_ms)
    end
    count('/commits', 1)
  elseif not get(K.matches, m.id) then
    lost = lost + 1
  end
end
count('/conflicts', lost)
return finish(lost)
