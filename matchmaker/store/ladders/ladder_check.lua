-- Audits one page of a ladder's players and, with the first, its round. It writes nothing.
--
-- Options  cursor, rows (about how many players to look at)
-- Answer   {next cursor, violations}
--! include ladders
--! any format

local problems = {}

local function expect(holds, text, ...)
  if not holds then problems[#problems + 1] = 'ladder ' .. o.name .. ' ' .. format(text, ...) end
end

local function audit_round()
  local used, present, open = {}, 0, 0
  local records = call('HVALS', L.duels)
  for _, record in ipairs(records) do
    local d = parse_duel('', record)
    local arena = match(d.venue, '^[^\t]*')
    expect(not used[arena], 'uses arena %s twice', arena)
    used[arena], present, open = true, present + #d.present, open + (undecided(d) and 1 or 0)
  end
  local members, held = call('ZCARD', L.members), present + call('ZCARD', L.line)
  expect(held == members, 'has %d players in %d places', members, held)
  expect(#records == math.ceil(head('seated') / 2) and open == head('undecided'), 'has miscounted its duels')
  expect(call('HLEN', L.seats) == head('seated'), 'has miscounted its seats')
  expect((call('ZSCORE', K.ladder_deadlines, o.name) ~= false) == (members > 0), 'has the wrong timer')
end

local function audit_player(id)
  local rank, p = get(L.seats, id), player(id)
  local record = rank and get(L.duels, rank)
  local d = record and parse_duel(rank, record)
  local playing = d and (d.ct == id and match(d.present, 'c') or d.t == id and match(d.present, 't'))
  local held = (playing and 1 or 0) + (call('ZSCORE', L.line, id) and 1 or 0)
  expect(held == 1, 'has player %s in %d places', id, held)
  expect(p and p.ladder == o.name, 'does not hold player %s', id)
end

if o.cursor == '0' then audit_round() end
local page = call('ZSCAN', L.members, o.cursor, 'COUNT', int(o.rows))
for i = 1, #page[2], 2 do audit_player(page[2][i]) end
return finish({page[1], problems})
