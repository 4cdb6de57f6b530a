-- The JSON of a match made on arrival. store/planning/proposals.py writes the same for the planner's matches.
--! include pairing

-- The block keeps its other names to itself, since Lua allows a script only 200 at once.
local document
do
  local LOG_ODDS_PER_POINT = math.log(10) / 400

  local function normal_cdf(z)
    if math.abs(z) > 7 then return z > 0 and 1 or 0 end
    local term, sum, n = z, z, 1
    while math.abs(term) > 1e-12 do
      n = n + 2
      term = term * z * z / n
      sum = sum + term
    end
    return 0.5 + sum * math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
  end

  local function seat(t)
    local rating, mu, sigma = t.rating, '', ''
    if details(t).skills ~= '' then rating, mu, sigma = match(t.skills, '^([^,]*),?([^,]*),?(.*)$') end
    local points = tonumber(rating)
    local s = {player = quote(t.players), ticket = quote(t.id), rating = points, ordinal = points, json = ''}
    if mu ~= '' then
      s.mu, s.sigma = tonumber(mu), tonumber(sigma)
      s.ordinal, rating = s.mu - 3 * s.sigma, rating .. ',"mu":' .. mu .. ',"sigma":' .. sigma
    elseif sigma ~= '' then
      s.sigma, rating = tonumber(sigma), rating .. ',"deviation":' .. sigma
    end
    s.json = '{"id":' .. s.player .. ',"ticket_id":' .. s.ticket .. ',"rating":' .. rating .. t.seat .. '}'
    return s
  end

  local function team(name, seats, chance, ordinal)
    return '{"name":"' .. name .. '","players":[' .. seats
      .. format(ordinal % 1 == 0 and '],"win_probability":%.4f,"ordinal":%d}' or '],"win_probability":%.4f,"ordinal":%.17g}', chance, ordinal)
  end

  -- The twin of each model's `chances` (rating/models/), for two players.
  local function first_wins(q, a, b)
    local variance = (a.sigma or 0) ^ 2 + (b.sigma or 0) ^ 2
    if a.mu then return normal_cdf((a.mu - b.mu) / math.sqrt(2 * q.beta ^ 2 + variance)) end
    local lead = (a.rating - b.rating) / math.sqrt(1 + 3 * variance * (LOG_ODDS_PER_POINT / math.pi) ^ 2)
    return 1 / (1 + math.exp(-lead * LOG_ODDS_PER_POINT))
  end

  local function duel(q, a, b)
    local names, ids = a.player .. ',' .. b.player, a.ticket .. ',' .. b.ticket
    local chance = first_wins(q, a, b)
    if b.ordinal > a.ordinal or b.ordinal == a.ordinal and chance < 0.5 then a, b, chance = b, a, 1 - chance end
    return team('blue', a.json, chance, a.ordinal) .. ',' .. team('orange', b.json, 1 - chance, b.ordinal), names, ids
  end

  local function single_group(group)
    local seats, names, ids, ordinals, n = {}, {}, {}, {}, #group
    for i = 1, n do
      local s = seat(group[i])
      seats[i], names[i], ids[i], ordinals[i] = s.json, s.player, s.ticket, s.ordinal
    end
    table.sort(ordinals)
    local median = (ordinals[floor((n + 1) / 2)] + ordinals[floor(n / 2) + 1]) / 2
    return team('group', concat(seats, ','), 1, median), concat(names, ','), concat(ids, ',')
  end

  function document(q, id, group, region)
    local teams, names, ids
    if q.arrival == 'duel' then
      teams, names, ids = duel(q, seat(group[1]), seat(group[2]))
    else
      teams, names, ids = single_group(group)
    end
    local rated = q.board and q.arrival == 'duel' and not facts(group[1]).guest and not facts(group[2]).guest
    local attributes = facts(group[1]).attributes
    q.created = q.created or seconds(now_ms)
    q.ending = q.ending or (q.board and ',"board":"' .. q.board .. '"' or '')
      .. (q.status == 'proposed' and ',"accept_by":' .. seconds(now_ms + q.status_ms) or '') .. '}'
    return '{"id":"' .. id .. '","queue":"' .. q.name .. '","status":"' .. q.status .. '","player_ids":[' .. names
      .. '],"ticket_ids":[' .. ids .. '],"created_at":' .. q.created .. ',"teams":[' .. teams
      .. (rated and '],"rated":true' or '],"rated":false') .. (attributes ~= '' and ',"attributes":' .. attributes or '')
      .. (region ~= '' and ',"region":' .. quote(region) or '') .. q.ending
  end
end
