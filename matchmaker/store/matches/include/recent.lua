-- A note of each player's recent matches, newest first. store/matches/recent.py writes and reads its lines,
-- each of which starts with when it lapses and the match's id.
--! include notes

local MOST_RECENT = 50

-- `played.lines` has, for each new line, the names of the notes that get it.
local function remember(played)
  local names, newest, n = {}, {}, 0
  for line, own in pairs(played.lines) do
    for i = 1, #own do names[n + i], newest[n + i] = own[i], line end
    n = n + #own
  end
  local stored, written = fetch(K.notes, names), pending(hashes, K.notes)
  for i, name in ipairs(names) do
    local earlier, value, due = written[name] or stored[i], newest[i], played.due
    if earlier then
      local lines = {value}
      for line, until_text, id in earlier:gmatch('((%d+)\t([^\t]*)[^\n]*)') do
        if #lines < MOST_RECENT and id ~= played.match and tonumber(until_text) > now_ms then
          lines[#lines + 1] = line
          if tonumber(until_text) > tonumber(due) then due = until_text end
        end
      end
      value = concat(lines, '\n')
    end
    note(name, value, due)
  end
end
