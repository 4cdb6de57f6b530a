-- A note of each player's recent matches, newest first. store/matches/recent.py writes and reads its lines,
-- each of which starts with when it lapses and the match's id.
--! include notes

local MOST_RECENT = 50

local function remember(played)
  local names = {}
  for name in pairs(played.lines) do names[#names + 1] = name end
  local stored, written = fetch(K.notes, names), pending(hashes, K.notes)
  for i, name in ipairs(names) do
    local earlier, value, due = written[name] or stored[i], played.lines[name], played.due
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
