#show: lk-handout.with(
  title: [$title$],
  subtitle: $if(subtitle)$[$subtitle$]$else$none$endif$,
  course: $if(lk-course)$[$lk-course$]$else$none$endif$,
  edition: $if(lk-edition)$[$lk-edition$]$else$none$endif$,
  abstract: $if(abstract)$[$abstract$]$else$none$endif$,
  authors: ($for(by-author)$[$it.name.literal$],$endfor$),
  date: $if(date)$[$date$]$else$none$endif$,
  logo: $if(lk-logo)$"$lk-logo$"$else$none$endif$,
  lang: "$lang$",
  size: $if(fontsize)$$fontsize$$else$10.5pt$endif$,
  numbered: $if(section-numbering)$true$else$false$endif$,
  contents: $if(toc)$true$else$false$endif$,
)
