package source

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// areas has ENTSO-E's code of each country, bidding zone and control area, by the name that other clients use.
var areas = map[string]string{
	"AL": "10YAL-KESH-----5", "AT": "10YAT-APG------L", "BA": "10YBA-JPCC-----D",
	"BE": "10YBE----------2", "BG": "10YCA-BULGARIA-R", "BY": "10Y1001A1001A51S",
	"CH": "10YCH-SWISSGRIDZ", "CY": "10YCY-1001A0003J", "CZ": "10YCZ-CEPS-----N",
	"DE": "10Y1001A1001A83F", "DE_50HZ": "10YDE-VE-------2", "DE_AMPRION": "10YDE-RWENET---I",
	"DE_AT_LU": "10Y1001A1001A63L", "DE_LU": "10Y1001A1001A82H", "DE_TENNET": "10YDE-EON------1",
	"DE_TRANSNET": "10YDE-ENBW-----N", "DK": "10Y1001A1001A65H", "DK_1": "10YDK-1--------W",
	"DK_2": "10YDK-2--------M", "DK_CA": "10Y1001A1001A796", "EE": "10Y1001A1001A39I",
	"ES": "10YES-REE------0", "FI": "10YFI-1--------U", "FR": "10YFR-RTE------C",
	"GB": "10YGB----------A", "GB_NIR": "10Y1001A1001A016", "GR": "10YGR-HTSO-----Y",
	"HR": "10YHR-HEP------M", "HU": "10YHU-MAVIR----U", "IE": "10YIE-1001A00010",
	"IE_SEM": "10Y1001A1001A59C", "IT": "10YIT-GRTN-----B", "IT_CALA": "10Y1001C--00096J",
	"IT_CNOR": "10Y1001A1001A70O", "IT_CSUD": "10Y1001A1001A71M", "IT_NORD": "10Y1001A1001A73I",
	"IT_SARD": "10Y1001A1001A74G", "IT_SICI": "10Y1001A1001A75E", "IT_SUD": "10Y1001A1001A788",
	"LT": "10YLT-1001A0008Q", "LU": "10YLU-CEGEDEL-NQ", "LV": "10YLV-1001A00074",
	"MD": "10Y1001A1001A990", "ME": "10YCS-CG-TSO---S", "MK": "10YMK-MEPSO----8",
	"MT": "10Y1001A1001A93C", "NL": "10YNL----------L", "NO": "10YNO-0--------C",
	"NO_1": "10YNO-1--------2", "NO_2": "10YNO-2--------T", "NO_3": "10YNO-3--------J",
	"NO_4": "10YNO-4--------9", "NO_5": "10Y1001A1001A48H", "PL": "10YPL-AREA-----S",
	"PT": "10YPT-REN------W", "RO": "10YRO-TEL------P", "RS": "10YCS-SERBIATSOV",
	"SE": "10YSE-1--------K", "SE_1": "10Y1001A1001A44P", "SE_2": "10Y1001A1001A45N",
	"SE_3": "10Y1001A1001A46L", "SE_4": "10Y1001A1001A47J", "SI": "10YSI-ELES-----O",
	"SK": "10YSK-SEPS-----K", "TR": "10YTR-TEIAS----W", "UA": "10Y1001C--00003F",
	"UA_BEI": "10YUA-WEPS-----0", "UA_IPS": "10Y1001C--000182", "UK": "10Y1001A1001A92E",
	"XK": "10Y1001C--00100H",
}

// biddingZones says where a country's prices are, if not under its own code.
var biddingZones = map[string][]string{
	"DE": {"DE_LU"},
	"LU": {"DE_LU"},
	"IE": {"IE_SEM"},
	"DK": {"DK_1", "DK_2"},
	"IT": {"IT_NORD", "IT_CNOR", "IT_CSUD", "IT_SUD", "IT_CALA", "IT_SARD", "IT_SICI"},
	"NO": {"NO_1", "NO_2", "NO_3", "NO_4", "NO_5"},
	"SE": {"SE_1", "SE_2", "SE_3", "SE_4"},
}

var areaCode = regexp.MustCompile(`^\d\dY[0-9A-Z-]{13}$`)

// findArea returns the code for a code, or for a name written as DK_1, DK1 or dk-1.
func findArea(name string) (string, error) {
	if code := strings.ToUpper(strings.TrimSpace(name)); areaCode.MatchString(code) {
		return code, nil
	}
	for known, code := range areas {
		if plainName(known) == plainName(name) {
			return code, nil
		}
	}
	return "", fmt.Errorf("country_code: %w", data.Unknown(name, slices.Sorted(maps.Keys(areas))))
}

// biddingZone returns the code under which an area has its prices.
func biddingZone(area string) (string, error) {
	for name, zones := range biddingZones {
		if areas[name] != area {
			continue
		}
		if len(zones) > 1 {
			return "", fmt.Errorf("%s has a price per zone; make country_code one of %s", name, strings.Join(zones, ", "))
		}
		return areas[zones[0]], nil
	}
	return area, nil
}
